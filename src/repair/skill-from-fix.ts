import { stringify } from 'yaml';
import type { RememberedFix } from '../board/fixes.ts';
import { PATCH_FILE } from './read-skill.ts';

/** The files of a skill that matches a remembered fix's failure, and has its patch for a rule. */
export function skillFromFix(name: string, { signature, patch, agent }: RememberedFix): Record<string, string> {
  const pattern = signature
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    .replaceAll('<path>', '\\S+')
    .replace(/(?<![\w.])N(?![A-Z])/g, '[\\w.]+')
    .replaceAll(' ', '\\s+');
  const head = { name, description: `Mends: ${signature}`, metadata: { 'match-output': pattern } };
  const fence = '`'.repeat(Math.max(2, ...(patch.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  const guidance = `A model, ${agent}, mended this failure as follows. Make the same change wherever the patch itself does not apply.`;
  return {
    'SKILL.md': `---\n${stringify(head, { lineWidth: 0 })}---\n\n${guidance}\n\n${fence}diff\n${patch}\n${fence}\n`,
    [PATCH_FILE]: `${patch}\n`,
  };
}
