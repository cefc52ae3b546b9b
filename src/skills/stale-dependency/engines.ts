import type { Fix, RuleRepo } from 'drover';
import { asFix, type DependencyChange, getJson, movedRange, runsOn } from 'drover/toolkit';
import semver from 'semver';

const PACKAGE = String.raw`((?:@[\w.-]+/)?[\w.-]+)[@/](\d+\.\d+\.\d+)`;
const REFUSED = [
  `error ${PACKAGE}: The engine "node" is incompatible`,
  `Not compatible with your version of node/npm: ${PACKAGE}`,
  `Your Node version is incompatible with "(?:[^"@]*/)??${PACKAGE}`,
].map((pattern) => new RegExp(pattern));

/** For a package whose `engines` stop the install. Nothing is installed then, so only the registry can be asked. */
export async function engineFixes(repo: RuleRepo, output: string): Promise<Fix[] | undefined> {
  const [, name, version] = REFUSED.map((pattern) => pattern.exec(output)).find(Boolean) ?? [];
  if (!name || !version) return undefined;
  const { dependencies } = repo;
  const ranges = new Set<string>();
  for (const file of await dependencies.manifests()) {
    const text = await repo.read(file);
    // The registry's package of that name is somebody else's.
    if (getJson(text, ['name']) === name) return [];
    for (const section of ['dependencies', 'devDependencies', 'optionalDependencies']) {
      const range = getJson(text, [section, name]);
      if (typeof range === 'string' && semver.satisfies(version, range)) ranges.add(range);
    }
  }
  const releases = await dependencies.releases(name);
  const lowest = releases.find((release) => semver.gt(release.version, version) && runsOn(release, repo.node));
  if (!lowest) return [];

  const fixes: Fix[] = [];
  const admitting = ranges.size > 0 ? [...ranges] : [`^${version}`];
  if (dependencies.lockfile && admitting.every((range) => semver.satisfies(lowest.version, range))) {
    const changes: DependencyChange[] = [{ how: 'update', name }];
    fixes.push(asFix({ summary: `Update ${name} within its range`, kind: 'lockfile', changes }));
  }
  const moves = [...ranges].map((from) => ({ how: 'move', name, from, to: movedRange(from, lowest.version) }) as const);
  const to = `^${lowest.version}`;
  const message = `The override of ${name} holds in this repository only. Whoever installs it as a package gets none.`;
  const isPrivate = getJson(await repo.read('package.json'), ['private']) === true;
  const forced =
    moves.length > 0
      ? { summary: `Move ${name} to ${lowest.version}`, changes: moves }
      : {
          summary: `Override ${name} with ${to}`,
          changes: [{ how: 'override', name, to } as const],
          finding: isPrivate ? undefined : { code: 'override-not-shipped', needsPerson: true, message },
        };
  return [...fixes, asFix({ ...forced, kind: 'dependency' })];
}
