import { defineRule, type RuleRepo } from 'drover';
import { asFix, getJson, type Release, remediesFor } from 'drover/toolkit';

const REFUSED = /Package subpath '([^']+)' is not defined by "exports" in (\S*node_modules\/\S+?)\/package\.json/;

export default defineRule({
  async fixes(repo, { output }) {
    const [, subpath, dir] = REFUSED.exec(output) ?? [];
    if (!subpath || !dir) return [];
    await repo.install();
    const culprit = (await repo.dependencies.installed()).find(({ dirs }) => dirs.includes(dir));
    const isSound = async (release: Release): Promise<boolean> => exposes(await exportsOf(repo, release), subpath);
    return culprit ? (await remediesFor(repo.dependencies, repo.node, culprit, isSound)).map(asFix) : [];
  },
});

async function exportsOf({ dependencies }: RuleRepo, release: Release): Promise<unknown> {
  for await (const { path, text } of dependencies.sources(release)) {
    if (path === 'package.json') return getJson(text, ['exports']);
  }
  return {};
}

export function exposes(exports: unknown, subpath: string): boolean {
  if (exports === undefined || exports === null) return true;
  return Object.keys(exports).some((key) => {
    const [start = '', end] = key.split('*');
    return end === undefined ? key === subpath : subpath.startsWith(start) && subpath.endsWith(end);
  });
}
