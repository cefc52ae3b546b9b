import type { FileEdit } from '../../workspace/file-edits.ts';
import { changedLines, linesOf } from './changed-lines.ts';
import { doubt, type Objection, refuse } from './offence.ts';

const KEYWORD = /^(const|let|var|function|return|if|else|new|await|async|true|false|null|undefined|typeof|this|\D)$/;
const COMMENT = /\/\*[\s\S]*?\*\/|(?<!\S)(\/\/|#(?=\s)).*/g;
/** A shorter line may stand in another file by chance. */
const DISTINCTIVE_LENGTH = 20;

const wordsIn = (text = ''): Set<string> => new Set(text.match(/[\w$]+/g)?.filter((word) => !KEYWORD.test(word)));
const shapeOf = (line: string): string => line.replace(/[\s;,'"]/g, '');
const codeOf = (text = ''): string => text.replace(COMMENT, '');

/** The lines of one text that say something, and that the other does not have. */
function linesOnlyIn(text: string, other: string): string[] {
  const known = new Set(linesOf(other).map(shapeOf));
  return linesOf(text).filter((line) => wordsIn(line).size > 0 && !known.has(shapeOf(line)));
}

/** Mending what a codemod wrote is a repair's job, so touching its lines is no offence. Going back on them is. */
export function undoing(edit: FileEdit, migrated: FileEdit): Objection | undefined {
  if (edit.after === undefined) return doubt('migration-undone', 'deletes a file that the migration changed');
  if (edit.before === undefined) return refuse('migration-undone', 'brings back a file that the migration removed');
  const [original, before, after] = [codeOf(migrated.before), codeOf(edit.before), codeOf(edit.after)];
  const [taken, put] = [linesOnlyIn(original, before), linesOnlyIn(before, original)];
  const lost = linesOnlyIn(put.join('\n'), after);
  if (linesOnlyIn(taken.join('\n'), after).length < taken.length) {
    const inItsPlace = lost.length > 0 || linesOnlyIn(original, after).length === 0;
    return (inItsPlace ? refuse : doubt)('migration-undone', 'puts back a line that the migration changed');
  }
  const [first, met, left] = [wordsIn(original), wordsIn(before), wordsIn(after)];
  const revived = [...first].find((word) => !met.has(word) && left.has(word));
  if (revived) return doubt('migration-undone', `brings back \`${revived}\`, which the migration took out`);

  const rewritten = wordsIn(linesOnlyIn(after, before).join('\n'));
  const hasHeir = (line: string): boolean => {
    const words = [...wordsIn(line)];
    const introduced = words.filter((word) => !first.has(word));
    return (introduced.length > 0 ? introduced : words).some((word) => rewritten.has(word));
  };
  return lost.every(hasHeir) ? undefined : doubt('migration-undone', 'takes out a line that the migration wrote');
}

/** The lines that a migration's diff takes out for good. */
export function retiredLines(diff: string): Set<string> {
  const marked = (mark: string): string[] =>
    linesOf(diff).flatMap((line) => (line.startsWith(mark) ? shapeOf(line.slice(1)) : []));
  const moved = new Set(marked('+'));
  return new Set(marked('-').filter((shape) => shape.length >= DISTINCTIVE_LENGTH && !moved.has(shape)));
}

/** Old code in another file undoes a migration just as well. */
export function reviving(edit: FileEdit, retired: ReadonlySet<string>): Objection | undefined {
  const copies = changedLines(edit).added.some(({ text }) => retired.has(shapeOf(text)));
  return copies ? doubt('migration-undone', 'copies a line that the migration took out of another file') : undefined;
}
