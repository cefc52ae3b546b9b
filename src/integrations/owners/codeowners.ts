import type { Dialect, Line } from './dialect.ts';
import { gitea } from './gitea.ts';
import { github } from './github.ts';
import { gitlab, HEADING } from './gitlab.ts';
import type { OwnerFile } from './within-limits.ts';

type ForgeKind = 'github' | 'gitlab' | 'gitea';

/** A forge reads only the first of its files that exists. */
export const CODEOWNERS_FILES: Readonly<Record<ForgeKind, readonly string[]>> = {
  github: ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'],
  gitlab: ['CODEOWNERS', 'docs/CODEOWNERS', '.gitlab/CODEOWNERS'],
  gitea: ['CODEOWNERS', 'docs/CODEOWNERS', '.gitea/CODEOWNERS', '.forgejo/CODEOWNERS'],
};

const DIALECTS: Readonly<Record<ForgeKind, Dialect>> = { github, gitlab, gitea };
/** Before there is a change, the owners are those of a file that only a rule for everything matches. */
const ANY_FILE = '\ufffd';

/** Gives the function that names the owners of some changed files. */
export function codeOwners(
  { path, text }: OwnerFile,
  forge: ForgeKind | undefined,
  note: (sentence: string) => void,
): (changed: readonly string[]) => string[] {
  const lines = text
    .split('\n')
    .map((line, index): Line => ({ text: line.trim(), skip: (why) => note(`${path}, line ${index + 1}: ${why}.`) }))
    .filter((line) => /^[^#]/.test(line.text));
  const ownersOf = DIALECTS[forge ?? forgeOf(path, lines)](lines);
  return (changed) => [...new Set((changed.length > 0 ? changed : [ANY_FILE]).flatMap((file) => ownersOf(file)))];
}

/** For a repository on no forge: by the file's folder, or else by whether it has sections. */
function forgeOf(path: string, lines: readonly Line[]): ForgeKind {
  if (/^\.(gitea|forgejo)\//.test(path)) return 'gitea';
  if (path.startsWith('.github/')) return 'github';
  const isHeading = ({ text }: Line): boolean => HEADING.test(text) && /\](\s|$)/.test(text);
  return path.startsWith('.gitlab/') || lines.some(isHeading) ? 'gitlab' : 'github';
}
