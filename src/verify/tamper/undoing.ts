import type { FileEdit } from '../../workspace/file-edits.ts';
import { linesOf } from './changed-lines.ts';
import { doubt, type Objection, refuse } from './offence.ts';

const KEYWORD = /^(const|let|var|function|return|if|else|new|await|async|true|false|null|undefined|typeof|this|\D)$/;

const shapesIn = (text = ''): Set<string> =>
  new Set(linesOf(text.replace(/[ \t;,'"]/g, '')).filter((line) => /\w/.test(line)));
const wordsIn = (text = ''): Set<string> => new Set(text.match(/[\w$]+/g)?.filter((word) => !KEYWORD.test(word)));
const lacking = (all: Set<string>, other: Set<string>): string[] => [...all].filter((each) => !other.has(each));

/** Mending what a codemod wrote is a repair's job, so touching its lines is no offence. Going back on them is. */
export function undoing({ before, after }: FileEdit, migrated: FileEdit | undefined): Objection | undefined {
  if (!migrated) return undefined;
  if (after === undefined) return doubt('migration-undone', 'deletes a file that the migration changed');
  if (before === undefined) return refuse('migration-undone', 'brings back a file that the migration removed');
  const [lines, words] = [shapesIn(after), wordsIn(after)];
  const returned = lacking(shapesIn(migrated.before), shapesIn(before)).some((line) => lines.has(line));
  if (returned) return refuse('migration-undone', 'puts back a line that the migration changed');
  const [original, met] = [wordsIn(migrated.before), wordsIn(before)];
  const revived = lacking(original, met).find((word) => words.has(word));
  if (revived) return doubt('migration-undone', `brings back \`${revived}\`, which the migration took out`);
  const introduced = lacking(met, original);
  const erased = introduced.length > 0 && !introduced.some((word) => words.has(word));
  return erased ? doubt('migration-undone', 'takes out all that the migration put in') : undefined;
}
