import { defineRule, type RuleRepo } from 'drover';
import { asFix, type Installed, type Remedy, remediesFor, runsOn } from 'drover/toolkit';
import semver from 'semver';

const IN_NAN = /\bnan\w*\.h:\d+:\d+: error/;
const FAILED = /(?:gyp ERR! cwd|npm (?:ERR!|error) path|The module '|→) ?\S*node_modules\/((?:@[\w.-]+\/)?[\w.-]+)/g;

export default defineRule({
  async fixes(repo, { output }) {
    await repo.install();
    const packages = await repo.dependencies.installed();
    const failed = [...output.matchAll(FAILED)].map(([, name]) => name);
    // Every release of it fails, and each takes many minutes to do so.
    if (failed.includes('node-sass') && semver.major(repo.node) > 20) return [];

    const forNan: Remedy[] = [];
    for (const nan of IN_NAN.test(output) ? packages.filter(({ name }) => name === 'nan') : []) {
      // Each new V8 has needed the newest nan, and nan keeps working with the old ones.
      forNan.push(...(await towards(repo, nan, '2')));
    }
    const addon = packages.find(({ name }) => failed.includes(name));
    const forAddon = addon ? await addonRemedies(repo, addon) : [];
    // A newer addon may well be satisfied with the same old nan.
    const alongside = forNan.find(({ kind }) => kind === 'lockfile')?.changes ?? [];
    const both = forAddon.map((remedy) => ({ ...remedy, changes: [...remedy.changes, ...alongside] }));
    return [...forNan.filter(({ breaking }) => !breaking), ...both].map(asFix);
  },
});

/** Whether a release compiles cannot be seen without compiling it, so these are the few likeliest to. */
async function addonRemedies(repo: RuleRepo, addon: Installed): Promise<Remedy[]> {
  const compatible = await towards(repo, addon, `^${addon.version}`);
  const onNodeApi =
    'nan' in addon.dependencies
      ? await remediesFor(repo.dependencies, repo.node, addon, ({ dependencies }) => !('nan' in dependencies))
      : [];
  const later = onNodeApi.length > 0 ? onNodeApi : await towards(repo, addon, '*');
  return [...compatible.slice(0, 1), ...later.slice(0, 1)];
}

/** The ways to the newest release in a range. */
async function towards({ dependencies, node }: RuleRepo, installed: Installed, range: string): Promise<Remedy[]> {
  const releases = await dependencies.releases(installed.name);
  const newest = releases.findLast((release) => semver.satisfies(release.version, range) && runsOn(release, node));
  if (!newest || semver.lte(newest.version, installed.version)) return [];
  return remediesFor(dependencies, node, installed, ({ version }) => semver.gte(version, newest.version));
}
