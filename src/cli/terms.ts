import type { MigrationRecord } from '../board/board.ts';
import type { RunFlags } from './move-rows.ts';
import { VERSION } from './settings.ts';

/** The flags that say what is to be done. Those that say how a machine does it are each worker's own. */
const ASKED = [
  ...['autoMerge', 'dryRun', 'watch', 'maxRisk', 'poll', 'agent', 'price', 'maxUsd', 'maxRowUsd'],
  ...['draft', 'label', 'reviewer', 'sign', 'mergeMethod', 'repairLabel', 'maxOpen', 'shadow'],
] as const satisfies (keyof RunFlags)[];

/** What a run asks of workers. It names a definition, and never holds its code. */
interface Terms {
  hash: string;
  /** A recipe's code is Drover's own. */
  version: string;
  flags: Pick<RunFlags, (typeof ASKED)[number]>;
}

export const readTerms = (stored: string): Terms => JSON.parse(stored);

/** As the board stores them. */
export function termsOf({ name, hash }: MigrationRecord, flags: RunFlags): string {
  const terms: Terms = { hash, version: VERSION, flags: Object.fromEntries(ASKED.map((flag) => [flag, flags[flag]])) };
  return JSON.stringify({ migration: name, ...terms });
}
