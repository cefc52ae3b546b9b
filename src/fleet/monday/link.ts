import type { Entry } from '../../integrations/monday/activity.ts';

/** What Drover knows of one column of an item. All times are by monday.com's clock. */
export interface Shown {
  sent: string;
  /** What monday.com made of that text. */
  kept?: string;
  /** Another text that is accounted for: the one before an unanswered write, or a refused edit. */
  former?: string;
  /** The value of the cell behind it. */
  value?: unknown;
  /** From when people have certainly seen this. Absent while a write is unanswered. */
  since?: number;
}

/** A write to a cell's column, which the log will show under the same name as the token's owner's own edits. */
export interface Echo {
  column: string;
  user: string;
  texts: string[];
  until: number;
}

/** What ties a row to its item. It is a note of the row, so every process and every run has the same. */
export interface Link {
  item?: string;
  /** By the id of the column. */
  shown: Record<string, Shown>;
  echoes: Echo[];
  /** Edits that were dealt with, and the ids of entries that were echoes, while the log may give them again. */
  handled: Entry[];
  echoed: Pick<Entry, 'id' | 'at'>[];
  /** Newest first. */
  remarks: string[];
  /** When a write went out whose outcome is not known. */
  unansweredAt?: number;
  /** Since when the item has shown an edit that the log does not. */
  doubtedAt?: number;
  /** The version of the finished row whose item somebody put away. */
  removedAt?: string;
}

/** The log may lag, so each pass reads this far back. */
export const OVERLAP_MS = 5 * 60_000;
/** monday.com's clock is read to the second. */
export const TICK_MS = 1000;
const MAX_REMARKS = 5;

export const newLink = (): Link => ({ shown: {}, echoes: [], handled: [], echoed: [], remarks: [] });

/** Whether the text is certainly the one that Drover last sent. */
export const isAsSent = (shown: Shown | undefined, text: string | undefined): boolean =>
  text !== undefined && (text === shown?.sent || text === shown?.kept);

export function remark(link: Link, at: number, text: string): void {
  const time = new Date(at).toISOString().slice(0, 16).replace('T', ' ');
  link.remarks = [`${time} UTC: ${text}`, ...link.remarks].slice(0, MAX_REMARKS);
}

/** Drops what concerns only entries that will not be read again. */
export function forgetBefore(link: Link, from: number): void {
  const horizon = from - OVERLAP_MS;
  link.echoes = link.echoes.filter(({ until }) => until >= horizon);
  link.handled = link.handled.filter(({ at }) => at >= horizon);
  link.echoed = link.echoed.filter(({ at }) => at >= horizon);
}
