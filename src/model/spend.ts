/** What one call to a model cost, or at most may cost. */
export interface Charge {
  usd: number;
  /** The price or the usage is not known, and a high figure stands in for it. */
  assumed: boolean;
  /** With those that were read from a cache or written to one. */
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
}

/** A cap that is absent is no cap. 0 allows nothing. */
export interface Budget {
  maxUsd?: number;
  maxTokens?: number;
  /** Calls to a model. A run of a `command:` agent is one. */
  maxTurns?: number;
  /** The time in which agents work, with their tools. */
  maxMinutes?: number;
}

export type Role = 'repair' | 'step' | 'ask' | 'fixer' | 'judge' | 'investigate';

export type TranscriptEntry =
  | { type: 'prompt'; text: string }
  | { type: 'reply'; text: string }
  | { type: 'error'; text: string }
  | { type: 'diff'; text: string }
  /** All that `drover gc` leaves of a transcript. */
  | { type: 'removed'; text: string }
  | { type: 'tool'; name: string; input: string; text: string; failed: boolean };

/** A fraction of a cent must not read as nothing. */
export function dollars(usd: number): string {
  if (usd > 0 && usd < 0.0001) return 'under $0.0001';
  return `$${usd.toFixed(usd < 1 ? 4 : 2).replace(/(?<=\.\d\d)0+$|(?<=\.\d\d\d)0$/, '')}`;
}
