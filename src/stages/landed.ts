import type { Row } from '../model/row.ts';
import type { Services } from './services.ts';

/**
 * Whether the default branch already holds the row's change: a person merged it, or a run that was killed did.
 * Every stage that would start a row again asks first, so that no change lands twice.
 */
export async function hasLanded(
  { workspace }: Services,
  row: Row,
  base: string,
  signal: AbortSignal,
): Promise<boolean> {
  if (!row.pr || base === row.base?.commit) return false;
  const mirror = workspace.mirror(row.target, signal);
  await mirror.fetch(base);
  return mirror.holdsAny(base, [row.pr.published, row.merging ?? row.pr.published]);
}
