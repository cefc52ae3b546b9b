import type { NewRow, Row } from './row.ts';

/** A plan's own cells start with this. No person can set such a name, and no table shows it. */
export const PLANS_CELL = 'plan:';
/** Marks a row that a plan, and not `unblock`, will free. */
export const PLACED = `${PLANS_CELL}placed`;
/** What a plan calls a row, for people, in place of its key. */
export const TITLE = `${PLANS_CELL}title`;
export const titleOf = (row: Row): string | undefined => row[TITLE] as string | undefined;
/** The reason of a row that a plan has dropped, and may take up again. */
export const UNPLANNED = 'unplanned';

/** A row as a plan wants it. Once it has left `blocked`, the plan has no more say in it. */
export interface PlacedRow extends Required<Omit<NewRow, 'waitsFor'>> {
  /** Rows on the board, or earlier in the same list. */
  waitsFor?: readonly Pick<PlacedRow, 'target' | 'key'>[];
  cells?: Record<string, unknown>;
  /** `held` and `dropped` take a `why`. */
  state: 'held' | 'free' | 'dropped';
  why?: string;
}

export interface Blocker {
  /** What stands in the way, as a sentence with no full stop. */
  what: string;
  owners: string[];
  /** The files that can move once this, and each blocker before it, is dealt with. */
  frees: number;
  row?: number;
}

export interface PlanNews {
  /** The same whenever this fact is told. */
  id: string;
  kind: 'progress' | 'supply' | 'anomaly';
  subject: string;
  text: string;
  owners: string[];
  row?: number;
}

/** Counts of files. */
export interface Layer {
  moving: number;
  /** It needs only its turn, or that of others. */
  ready: number;
  /** It waits for a person. */
  held: number;
}

/** How one target's plan stands. */
export interface Outlook {
  target: string;
  moved: number;
  /** Of the files that are left. The first needs none of the others. */
  layers: Layer[];
  blockers: Blocker[];
  /** How many blockers there are, listed or not. */
  blockerCount: number;
  warning?: string;
  news: PlanNews[];
}

/** The record that holds a migration's outlooks. */
export const OUTLOOKS = 'drover:outlooks';

export const outlooksIn = (record: unknown): Outlook[] => (record ?? []) as Outlook[];
