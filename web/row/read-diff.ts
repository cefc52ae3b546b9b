export interface DiffLine {
  kind: 'added' | 'removed' | 'same' | 'about';
  text: string;
  before?: number;
  after?: number;
}

export interface FileDiff {
  path: string;
  lines: DiffLine[];
  added: number;
  removed: number;
}

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;
/** What the heading of a file says already. */
const NAMING = /^(diff --git|index|---|\+\+\+) /;

/** Every line but those that name a file is kept, so a diff that was cut short, or a change of mode, shows as it is. */
export function readDiff(patch: string): FileDiff[] {
  const files: FileDiff[] = [];
  let at: { before: number; after: number } | undefined;
  for (const text of patch.replace(/\n$/, '').split('\n')) {
    if (text.startsWith('diff --git ') || (files.length === 0 && text)) {
      files.push({ path: pathIn(text), lines: [], added: 0, removed: 0 });
      at = undefined;
    }
    const file = files.at(-1);
    if (!file) continue;
    const hunk = HUNK.exec(text);
    if (hunk) at = { before: Number(hunk[1]), after: Number(hunk[2]) };
    if (!at || hunk || text.startsWith('\\')) {
      if (at || !NAMING.test(text)) file.lines.push({ kind: 'about', text });
      continue;
    }
    const kind = text.startsWith('+') ? 'added' : text.startsWith('-') ? 'removed' : 'same';
    const [before, after] = [kind === 'added' ? undefined : at.before++, kind === 'removed' ? undefined : at.after++];
    file.lines.push({ kind, before, after, text: text.slice(1) });
    if (kind !== 'same') file[kind]++;
  }
  return files;
}

/** Git names the file twice, with nothing to mark where a name with spaces ends. */
function pathIn(heading: string): string {
  const names = heading.replace(/^diff --git /, '');
  const middle = (names.length - 1) / 2;
  const [before, after] = [names.slice(0, middle), names.slice(middle + 1)].map((name) =>
    name.replace(/^("?)[ab]\//, '$1'),
  );
  return before === after && after ? after : names;
}
