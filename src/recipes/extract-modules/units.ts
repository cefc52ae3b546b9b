import { hash } from 'node:crypto';
import type { Row } from 'drover';
import { withoutExtension } from './paths.ts';

/** No person can set these cells. What people read is in `files`, `flag` and `percent`. */
export const CELL = {
  files: 'plan:files',
  title: 'plan:title',
  monolith: 'plan:monolith',
  parcel: 'plan:parcel',
  version: 'plan:version',
  changes: 'plan:changes',
  /** What the flag's file says, or `null` where the files moved with no flag. */
  live: 'plan:live',
  release: 'plan:release',
  /** The row that would have changed its flag, where a person has said no to that. */
  refusedIn: 'plan:refused',
  /** How its implementations have come to differ, where no row of the flag's would check. */
  drift: 'plan:drift',
} as const;

export type Kind = 'publish' | 'extract' | 'release' | 'clean-up';
export type Phase =
  'planned' | 'publishing' | 'published' | 'extracting' | 'releasing' | 'soaked' | 'cleaning' | 'moved' | 'declined';

/** A file or a group on its way, with the rows that it has so far. */
export interface Unit {
  name: string;
  files: readonly string[];
  rows: Partial<Record<Kind, Row>> & { extract: Row };
  phase: Phase;
}

const SHOWN_LENGTH = 80;

const shortPath = (path: string): string => path.split('/').slice(-2).join('/');

/** What a table calls a row, in which a whole path would be cut off before its name. */
export const titleOf = (kind: string, files: readonly string[]): string => `${kind} ${labelOf(files.map(shortPath))}`;

/** The same for the same files, and fit for a branch and a flag. */
export function unitName(files: readonly string[]): string {
  const slug = withoutExtension(shortPath(files[0] ?? ''))
    .replace(/[^\w-]+/g, '.')
    .slice(-SHOWN_LENGTH)
    .replace(/^\.|\.$/g, '');
  return `${slug}-${hash('sha1', files.join('\0')).slice(0, 6)}`;
}

export const keyOf = (kind: Kind, name: string): string => `${kind}-${name}`;
export const flagOf = (files: readonly string[]): string => `moved.${unitName(files)}`;
export const filesOf = (row: Row): string[] => (row[CELL.files] ?? []) as string[];
export const monolithOf = (row: Row): string => String(row[CELL.monolith] ?? row.target);

/** For a title, which must not be able to mention people or close issues. */
export function labelOf(files: readonly string[]): string {
  const first = (files[0] ?? '').replace(/[^\p{L}\p{N}_./()[\]-]/gu, '_');
  return files.length > 1 ? `${first} and ${files.length - 1} more` : first;
}

export const isActive = ({ status }: Row): boolean =>
  ['queued', 'baselined', 'verified', 'open', 'green'].includes(status);
export const needsPerson = ({ status }: Row): boolean => status === 'review' || status === 'stuck';

export function isDeclined({ status, reason, revertOrder }: Row): boolean {
  if (status === 'skipped') return reason?.code !== 'unplanned' && reason?.code !== 'no-change';
  return status === 'closed' || status === 'reverted' || (revertOrder !== undefined && !revertOrder.declined);
}

export const isUnderWay = ({ phase }: Unit): boolean => !['planned', 'moved', 'declined'].includes(phase);

export function unitsOf(rows: readonly Row[]): Unit[] {
  const byKey = new Map(rows.map((row) => [row.key, row]));
  return rows
    .filter(({ kind }) => kind === 'extract')
    .map((extract) => {
      const files = filesOf(extract);
      const name = unitName(files);
      const [publish, release, cleanUp] = (['publish', 'release', 'clean-up'] as const).map((kind) =>
        byKey.get(keyOf(kind, name)),
      );
      const own = { extract, publish, release, 'clean-up': cleanUp };
      return { name, files, rows: own, phase: phaseOf(own) };
    });
}

function phaseOf({ extract, publish, release, 'clean-up': cleanUp }: Unit['rows']): Phase {
  if (cleanUp?.status === 'merged' && !isDeclined(cleanUp)) return 'moved';
  if ([extract, publish, release, cleanUp].some((row) => row && isDeclined(row))) return 'declined';
  if (cleanUp) return 'cleaning';
  if (extract.status === 'merged') return release?.status === 'done' ? 'soaked' : 'releasing';
  if (extract.status !== 'blocked' && extract.status !== 'skipped') return 'extracting';
  if (!publish) return 'planned';
  return publish.status === 'merged' ? 'published' : 'publishing';
}
