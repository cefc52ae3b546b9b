import { defineRule, type Match, type RepoReader } from 'drover';
import { matchingLines } from 'drover/toolkit';
import { crossedFlag, type RemovedFlag } from './flags.ts';
import { inCode, isProgram } from './in-code.ts';
import { withoutFlag } from './rewrite.ts';

interface Use extends RemovedFlag {
  file: string;
  line: number;
  flag: string;
}

export default defineRule({
  async inspect(repo, match) {
    const inScripts = (await usesIn(repo, match)).map(({ file, line, flag, major }) => {
      return { code: 'removed-flag', file, line, needsPerson: true, message: `Node ${major} no longer has ${flag}.` };
    });
    return [...inScripts, ...(await inCode.inspect(repo, { ...match, files: match.files.filter(isProgram) }))];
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
  const words = await matchingLines(
    repo,
    files.filter((file) => !isProgram(file)),
    /(?<![\w-])(--)?([a-z]+(?:[-_][a-z]+)+)/g,
  );
  return words.flatMap(({ file, line, match: { 0: flag, 1: dashes, 2: name = '', input = '' } }) => {
    const removed = crossedFlag(name, input, node);
    // Mocha's settings name Node's flags without dashes.
    if (!removed || (!dashes && !file.includes('.mocharc'))) return [];
    return { ...removed, file, line, flag };
  });
}
