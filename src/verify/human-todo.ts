import type { Finding } from '../model/finding.ts';
import { editsBetween } from '../workspace/file-edits.ts';
import { entriesOf } from '../workspace/git.ts';
import type { Mirror } from '../workspace/mirror.ts';
import { changedLines } from './tamper/changed-lines.ts';

export const MARKER = /HUMAN[-_ ]?TODO/i;

const MAX_LISTED = 20;

/** The questions that a change leaves for a person. A marker that the base already held is none of them. */
export async function markersAdded(mirror: Mirror, base: string, head: string): Promise<Finding[]> {
  const paths = entriesOf(
    await mirror.git(['diff-tree', '-r', '-z', '--name-only', '-i', `-G${MARKER.source}`, base, head]),
  );
  const findings = (await editsBetween(mirror, base, head, paths)).flatMap((edit): Finding[] => {
    const finding = { code: 'human-todo', file: edit.path, needsPerson: true };
    if (edit.opaque === 'large' && edit.after !== undefined) return [{ ...finding, message: 'HUMAN-TODO' }];
    return changedLines(edit)
      .added.filter(({ text }) => MARKER.test(text))
      .map(({ text, line }) => ({ ...finding, line, message: text.slice(text.search(MARKER)).slice(0, 500) }));
  });
  return findings.slice(0, MAX_LISTED);
}
