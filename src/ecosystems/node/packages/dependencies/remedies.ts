import semver from 'semver';
import type { Finding } from '../../../../model/finding.ts';
import type { Dependencies, DependencyChange, Installed, Need, Release } from '../../../dependencies.ts';
import { type IsSound, lowestSound, newestWithin } from './lowest-sound.ts';

/** A way to be rid of one version of a package. */
export interface Remedy {
  summary: string;
  kind: 'lockfile' | 'dependency';
  changes: DependencyChange[];
  /** It leaves the major of some package. */
  breaking: boolean;
  finding?: Finding;
}

type Source = Pick<Dependencies, 'lockfile' | 'releases' | 'installed'>;

/** How far up the chain of dependents to look for one that lets go. */
const MAX_DEPTH = 4;

/** Smallest first: an update within the ranges, a newer range or dependent, and then an override. */
export async function remediesFor(source: Source, node: string, culprit: Installed, test: IsSound): Promise<Remedy[]> {
  const { remedies, lowest, blocking } = await withoutForce(source, node, culprit, test, 0);
  const forced = blocking.length > 0 || source.lockfile ? blocking : culprit.neededBy;
  const under = [...new Set(forced.flatMap(({ by }) => by?.name ?? []))];
  if (!lowest || under.length === 0) return remedies;

  const { name } = culprit;
  const to = `^${lowest.version}`;
  const others = (await source.installed()).filter((other) => other.name === name).length > 1;
  const scoped = others || culprit.neededBy.some(({ by }) => !by);
  const message = `The override of ${name} holds in this repository only. Whoever installs it as a package gets none.`;
  const override: Remedy = {
    summary: `Override ${name} with ${to}`,
    kind: 'dependency',
    changes: [...movesOf(name, forced, lowest), { how: 'override', name, to, under: scoped ? under : undefined }],
    breaking: leavesMajor(culprit, lowest),
    finding: isShipped(culprit) ? { code: 'override-not-shipped', needsPerson: true, message } : undefined,
  };
  return [...remedies, override];
}

async function withoutForce(
  source: Source,
  node: string,
  culprit: Installed,
  test: IsSound,
  depth: number,
): Promise<{ remedies: Remedy[]; blocking: Need[]; lowest?: Release }> {
  const { name, version, neededBy } = culprit;
  // A package from git or a folder is not the registry's package of that name.
  if (neededBy.some(({ range }) => !semver.validRange(range))) return { remedies: [], blocking: [] };
  const newer = (await source.releases(name)).filter((release) => semver.gt(release.version, version));
  const verdicts = new Map<string, boolean>();
  const isSound = async (release: Release | undefined): Promise<boolean> => {
    if (!release) return false;
    if (!verdicts.has(release.version)) verdicts.set(release.version, await test(release));
    return verdicts.get(release.version) === true;
  };
  const lowest = await lowestSound(
    newer.filter((release) => runsOn(release, node)),
    isSound,
  );
  const admitsSound = (range: string): Promise<boolean> => isSound(newestWithin(newer, range));
  const blocking: Need[] = [];
  for (const need of neededBy) if (!(await admitsSound(need.range))) blocking.push(need);

  const update: DependencyChange[] = source.lockfile ? [{ how: 'update', name }] : [];
  const found = (...remedies: Remedy[]) => ({ remedies, blocking, lowest });
  if (blocking.length === 0 && source.lockfile) {
    return found({ summary: `Update ${name} within its range`, kind: 'lockfile', changes: update, breaking: false });
  }
  // With no lockfile, the baseline's version stays for as long as any range admits it.
  const holding = source.lockfile || blocking.length > 0 ? blocking : neededBy;
  const moves = lowest ? movesOf(name, holding, lowest) : [];
  const [parent, ...otherParents] = new Set(holding.flatMap(({ by }) => by ?? []));
  if (!parent) {
    if (!lowest) return found();
    const summary = `Move ${name} to ${lowest.version}`;
    const changes = [...moves, ...(neededBy.some(({ by }) => by) ? update : [])];
    return found({ summary, kind: 'dependency', changes, breaking: leavesMajor(culprit, lowest) });
  }
  if (blocking.length === 0 || otherParents.length > 0 || holding.some(({ by }) => !by) || depth === MAX_DEPTH) {
    return found();
  }
  const letsGo = ({ dependencies: { [name]: range } }: Release) => range === undefined || admitsSound(range);
  // A peer dependency is not among a release's ranges, so nothing would tell one release from the next.
  if (!(name in parent.dependencies)) return found();
  const { remedies } = await withoutForce(source, node, parent, letsGo, depth + 1);
  const summaryOf = ({ summary }: Remedy): string =>
    depth === 0 ? `${summary}, to replace ${name} ${version}` : summary;
  return found(
    ...remedies.map((remedy) => ({ ...remedy, summary: summaryOf(remedy), changes: [...remedy.changes, ...update] })),
  );
}

export function runsOn({ engine }: Release, node: string): boolean {
  return !engine || !semver.validRange(engine) || semver.satisfies(node, engine);
}

/** An exact version stays exact, and a tilde a tilde. */
export function movedRange(from: string, version: string): string {
  return (semver.valid(from) ? '' : from.startsWith('~') ? '~' : '^') + version;
}

function movesOf(name: string, needs: readonly Need[], { version }: Release): DependencyChange[] {
  const ranges = new Set(needs.flatMap(({ by, range }) => (by ? [] : range)));
  return [...ranges].map((from) => ({ how: 'move', name, from, to: movedRange(from, version) }));
}

function leavesMajor(from: Release, to: Release): boolean {
  return !semver.satisfies(to.version, `^${from.version}`);
}

/** Whether anybody who installed the repository as a package would get this one too. */
function isShipped(start: Installed): boolean {
  const chain = new Set([start]);
  for (const { neededBy } of chain) {
    if (neededBy.some(({ shipped }) => shipped)) return true;
    for (const { by } of neededBy) if (by) chain.add(by);
  }
  return false;
}
