import { defineRule, type Match, type RepoReader } from 'drover';
import { matchingLines } from 'drover/toolkit';
import semver from 'semver';
import { REMOVED_FLAGS, type RemovedFlag } from './flags.ts';
import { withoutFlag } from './rewrite.ts';

interface Use extends RemovedFlag {
  file: string;
  line: number;
  flag: string;
}

export default defineRule({
  async inspect(repo, match) {
    return (await usesIn(repo, match)).map(({ file, line, flag, major }) => {
      return { code: 'removed-flag', file, line, needsPerson: true, message: `Node ${major} no longer has ${flag}.` };
    });
  },

  async fixes(repo, failure) {
    const uses = (await usesIn(repo, failure)).filter(({ replacement }) => replacement !== undefined);
    if (uses.length === 0) return [];
    const verb = uses.some(({ replacement }) => replacement) ? 'Replace' : 'Drop';
    return [
      {
        summary: `${verb} ${[...new Set(uses.map(({ flag }) => flag))].join(', ')}`,
        kind: 'tooling',
        async apply(fresh) {
          for (const { file, flag, replacement = '' } of uses) {
            await fresh.write(file, withoutFlag(await fresh.read(file), flag, replacement));
          }
        },
      },
    ];
  },
});

async function usesIn(repo: RepoReader, { node, files }: Match): Promise<Use[]> {
  const words = await matchingLines(repo, files, /(?<![\w-])(--)?([a-z]+(?:[-_][a-z]+)+)/g);
  return words.flatMap(({ file, line, match: { 0: flag, 1: dashes, 2: name = '', input = '' } }) => {
    const removed = REMOVED_FLAGS.get(name.replaceAll('_', '-'));
    // Mocha's settings name Node's flags without dashes.
    if (!removed || (!dashes && !file.includes('.mocharc'))) return [];
    // The loader of ts-node reads this flag for itself.
    if (name.endsWith('specifier-resolution') && input.includes('ts-node')) return [];
    const crossed = semver.major(node.from) < removed.major && removed.major <= semver.major(node.to);
    return crossed ? { ...removed, file, line, flag } : [];
  });
}
