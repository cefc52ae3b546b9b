import { posix } from 'node:path';
import { defineRule, type Match, type RepoReader } from 'drover';
import { type Script, scriptsIn, writeScripts } from 'drover/toolkit';
import semver from 'semver';
import { withGlobs } from './folders.ts';

export default defineRule({
  async inspect(repo, match) {
    return (await mended(repo, match)).map(({ file, name }) => {
      const message = `The ${name} script gives \`node --test\` a folder, which it no longer searches.`;
      return { code: 'node-test-arguments', file, message, needsPerson: true };
    });
  },

  async fixes(repo, failure) {
    const scripts = await mended(repo, failure);
    if (scripts.length === 0) return [];
    const summary = 'Give `node --test` globs in place of folders';
    return [{ summary, kind: 'tooling', apply: (fresh) => writeScripts(fresh, scripts) }];
  },
});

async function mended(repo: RepoReader, { node, files }: Match): Promise<Script[]> {
  if (semver.major(node.from) >= 21) return [];
  return (await scriptsIn(repo, files)).flatMap((script) => {
    const command = withGlobs(script.command, (path) => {
      const target = posix.join(posix.dirname(script.file), path).replace(/\/$/, '');
      // The output of a build is not tracked, so only its name can tell.
      const looksLikeOne = !/[^./]\.\w+$/.test(path) && !repo.files.includes(target);
      return looksLikeOne || repo.files.some((file) => file.startsWith(`${target}/`));
    });
    return command === script.command ? [] : { ...script, command };
  });
}
