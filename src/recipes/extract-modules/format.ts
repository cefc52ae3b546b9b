import { command, type Step, step } from 'drover';
import { changedSinceBase, isSource } from 'drover/toolkit';
import type { Settings } from './options.ts';
import { shellWords } from './paths.ts';

/** Only on request: in a repository that does not keep to its formatter, it would rewrite whole files. */
export function formatStep({ commands: { format } }: Settings): Step[] {
  if (!format) return [];
  return [
    step('format', async (repo) => {
      const files = (await changedSinceBase(repo)).filter((path) => isSource(path) && repo.files.includes(path));
      if (files.length > 0) await command(`${format} ${shellWords(files)}`)(repo);
    }),
  ];
}
