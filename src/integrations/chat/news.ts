/** In the order of a digest: what needs a person most comes first. */
export const NEWS_KINDS = [
  ...['paused', 'anomaly', 'reverted', 'stuck', 'review', 'supply'],
  ...['merged', 'progress', 'released'],
] as const;
export type NewsKind = (typeof NEWS_KINDS)[number];

export interface News {
  /** The same whenever this news is told, so that a receiver can drop a repeat. */
  id: string;
  kind: NewsKind;
  migration: string;
  row?: number;
  target: string;
  /** Plain text, which may come from a repository or a model. */
  text: string;
  url?: string;
  owners: readonly string[];
}

export type Delivery =
  | { type: 'sent' }
  /** It certainly did not arrive. Without `retryAt`, sending it again will not help until a person acts. */
  | { type: 'refused'; message: string; retryAt?: Date }
  /** It may have arrived, so it must not be sent again. */
  | { type: 'unknown'; message: string };

export interface Recipient {
  /** Stable between runs, and holds no secret. */
  id: string;
  /** Posts one message, once: a digest where there is more than one piece of news. It never throws. */
  send(batch: readonly News[]): Promise<Delivery>;
}
