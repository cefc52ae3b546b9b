import semver from 'semver';
import type { Project } from './project.ts';

/** The format version that a lockfile states. A Yarn 1 lockfile states none. */
export function formatOf(lock: string | undefined): number | undefined {
  const stated = /(?:^|[{,])\s*"?lockfileVersion"?: *['"]?([\d.]+)|^__metadata:\s+version: (\d+)/m.exec(lock ?? '');
  return stated ? Number(stated[1] ?? stated[2]) : undefined;
}

/** The npm to use instead of the toolchain's own, when that one cannot install the project. */
export function npmThatReads(
  own: string | undefined,
  node: string,
  format: number,
  workspaces: boolean,
): string | undefined {
  const capable = semver.satisfies(node, '>=12.13') ? '8' : '7';
  if (own === undefined) return semver.satisfies(node, '>=18.17') ? '10' : capable;
  if (semver.major(own) < 7 && (format >= 3 || workspaces)) return capable;
  // `npm ci` came with 5.7.
  return semver.lt(own, '5.7.0') && format > 0 && semver.satisfies(node, '>=6') ? '6' : undefined;
}

/** The npm to use instead of `own`, when that one would write the lockfile in another format. */
export function npmThatWrites(own: string, node: string, format: number): string | undefined {
  if (format <= 1) return semver.major(own) === 6 ? undefined : '6';
  return npmThatReads(own, node, 3, false);
}

export function pnpmFor({ root, pnpmWorkspace }: Project, lock: string | undefined): string {
  // From version 11, a lockfile may hold two documents.
  if (lock?.startsWith('---')) return withinEngine(11, root.engines.pnpm);
  const settings = Object.keys(pnpmWorkspace).filter((key) => !/^(packages|catalogs?)$/.test(key));
  const needsTen = settings.length > 0 || 'ignoredBuiltDependencies' in root.pnpm;
  const newest = needsTen ? 10 : 9;
  const byFormat = (stated: number): number => {
    if (stated >= 7) return newest;
    if (stated >= 6) return 8;
    if (stated >= 5.4) return 7;
    return stated >= 5.3 ? 6 : 5;
  };
  const hasCatalog = 'catalog' in pnpmWorkspace || 'catalogs' in pnpmWorkspace;
  return withinEngine(byFormat(formatOf(lock) ?? (needsTen || hasCatalog ? 9 : 6)), root.engines.pnpm);
}

/** A modern Yarn refuses a frozen install when it would write another format, so the match has to be close. */
export function yarnFor(project: Project, lock: string | undefined): string {
  const format = formatOf(lock);
  if (format === undefined) {
    return !lock && project.tracked.has('.yarnrc.yml') ? '4' : withinEngine(1, project.root.engines.yarn);
  }
  if (format <= 4) return /^ {2}cacheKey: 8/m.test(lock ?? '') ? '3.0' : '2';
  if (format === 5) return '3.1';
  if (format === 6) return '3';
  if (format <= 8) return '4.13';
  return format === 9 ? '4.14' : '4';
}

function withinEngine(major: number, engine: string | undefined): string {
  const lowest = engine && semver.validRange(engine) ? semver.minVersion(engine) : null;
  if (!engine || !lowest || semver.satisfies(`${major}.999.0`, engine)) return String(major);
  return semver.subset(engine, `${lowest.major}.x`) ? engine : String(Math.max(lowest.major, 1));
}
