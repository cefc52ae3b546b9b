import semver from 'semver';
import type { Release } from '../../../dependencies.ts';

export type IsSound = (release: Release) => boolean | Promise<boolean>;

/**
 * The oldest of these releases that is sound, with few looks, as each may be a download. It is found one major at a
 * time, because a fix is often ported back to the end of an old major while the next one starts without it.
 */
export async function lowestSound(releases: readonly Release[], isSound: IsSound): Promise<Release | undefined> {
  const lineOf = ({ version }: Release): string => /^(0\.)*\d+/.exec(version)?.[0] ?? version;
  const [first, ...later] = [...new Map(releases.map((release) => [lineOf(release), release])).values()];
  const end = first && (await isSound(first)) ? first : await bisect(later, isSound);
  const line = releases.filter((release) => end && lineOf(release) === lineOf(end));
  return bisect(line, isSound);
}

/** What a fresh install would take for this range. */
export function newestWithin(releases: readonly Release[], range: string): Release | undefined {
  return releases.findLast(({ version }) => semver.satisfies(version, range));
}

async function bisect(releases: readonly Release[], isSound: IsSound): Promise<Release | undefined> {
  const last = releases.at(-1);
  if (!last || !(await isSound(last))) return undefined;
  if (releases.length === 1) return last;
  const middle = Math.floor(releases.length / 2);
  return (await bisect(releases.slice(0, middle), isSound)) ?? bisect(releases.slice(middle), isSound);
}
