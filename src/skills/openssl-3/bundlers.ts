import type { Fix, RuleRepo } from 'drover';
import { asFix, type Installed, type Release, type Remedy, remediesFor } from 'drover/toolkit';

/** Tools whose hashes only name files and cache entries, so that another algorithm loses no data. */
export const BUNDLER = /^(webpack|loader-utils|[\w-]+-(loader|webpack-plugin))$/;
/** These take the algorithm as a setting. The releases that work ship an md4 of their own. */
const DEFAULTS_TO_MD4 = ['webpack', 'loader-utils'];
const ASKS_FOR_MD4 = /crypto[\w."')]*\s*\.createHash\(['"]md4['"]\)/;

/** One fix for all of them, as a build that gets past one stops at the next. None while webpack itself is held back. */
export async function bundlerUpdate(repo: RuleRepo): Promise<Fix[]> {
  await repo.install();
  const remedies: Remedy[] = [];
  const names = new Set<string>();
  for (const tool of (await repo.dependencies.installed()).filter(({ name }) => BUNDLER.test(name))) {
    if (!(await needsMd4(repo, tool))) continue;
    const isSound = async (release: Release): Promise<boolean> => !(await needsMd4(repo, release));
    const [remedy] = await remediesFor(repo.dependencies, repo.node, tool, isSound);
    // Toolkits such as react-scripts refuse to start with another webpack than their own.
    const isGentle = remedy && !remedy.breaking && remedy.changes.every(({ how }) => how !== 'override');
    if (!isGentle && tool.name === 'webpack') return [];
    if (!isGentle) continue;
    remedies.push(remedy);
    names.add(tool.name);
  }
  if (remedies.length === 0) return [];
  const kind = remedies.every((remedy) => remedy.kind === 'lockfile') ? 'lockfile' : 'dependency';
  const summary = `Update ${[...names].join(', ')} to do without OpenSSL's md4`;
  return [asFix({ summary, kind, changes: remedies.flatMap(({ changes }) => changes) })];
}

async function needsMd4({ dependencies }: RuleRepo, release: Release | Installed): Promise<boolean> {
  const pattern = DEFAULTS_TO_MD4.includes(release.name) ? /['"]md4['"]/ : ASKS_FOR_MD4;
  let asks = false;
  for await (const { path, text } of dependencies.sources(release)) {
    if (/(^|\/)md4\.js$/.test(path)) return false;
    asks ||= pattern.test(text);
  }
  return asks;
}
