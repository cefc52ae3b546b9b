import type { Evidence } from '../model/evidence.ts';
import type { ModelWork } from '../model/model-work.ts';
import { editsBetween, type FileEdit } from '../workspace/file-edits.ts';
import type { Mirror } from '../workspace/mirror.ts';
import { changedLines, linesOf } from './tamper/changed-lines.ts';

const SMALL = { lines: 20, files: 2 };

/** Nothing when the models' edits are small, and unchanged tests execute each of their lines. */
export async function whyNotSlight(
  mirror: Mirror,
  models: readonly ModelWork[],
  { head, missedLines = {} }: Evidence,
): Promise<string | undefined> {
  const files = [...new Set(models.flatMap((work) => work.files))];
  const lines = models.reduce((sum, work) => sum + work.changedLines, 0);
  if (lines > SMALL.lines || files.length > SMALL.files)
    return `it is over ${SMALL.lines} lines or ${SMALL.files} files`;
  if (models.some(({ judges }) => judges.length > 0)) return 'it changes tests or settings';
  for (const edit of await editsBetween(mirror, models[0]?.before ?? head, head, files)) {
    const missed = Object.hasOwn(missedLines, edit.path) ? missedLines[edit.path] : undefined;
    if (!missed || edit.opaque) return `no test loads ${edit.path}`;
    const line = firstUnproven(edit, new Set(missed));
    if (line !== undefined) return `no test is known to execute all of ${edit.path}:${line}`;
  }
  return undefined;
}

/** A comment or a deletion cannot run, so the statement right after it must have. */
export function firstUnproven(
  edit: Pick<FileEdit, 'before' | 'after'>,
  missed: ReadonlySet<number>,
): number | undefined {
  const lines = linesOf(edit.after);
  const { added, gaps } = changedLines(edit);
  const isProse = (text = ''): boolean => /^\s*(\/\/.*)?$/.test(text);
  function leadsToRun(from: number): boolean {
    const next = lines.findIndex((text, index) => index + 1 >= from && !isProse(text));
    return /^\s*[\w$'"]/.test(lines[next] ?? '') && !missed.has(next + 1);
  }
  const unproven = added.find(({ text, line }) => {
    if (isProse(text)) return text.trim() !== '' && !leadsToRun(line);
    return missed.has(line) || /\/\*(?!.*\*\/)/.test(text);
  });
  return unproven?.line ?? gaps.find((line) => !leadsToRun(line));
}
