import { expect, test } from 'vitest';
import { visible } from '../parts/format.ts';
import { readDiff } from './read-diff.ts';

test('a line that looks like a heading stays a line of its file', () => {
  const patch = [
    'diff --git a/my b/file b/my b/file',
    'index 1..2',
    '--- a/my b/file',
    '+++ b/my b/file',
    '@@ -7,2 +7,3 @@',
    ' same',
    '--- old',
    '+++ new',
    '+\rdiff --git a/x b/x',
    '',
  ];
  const [file, ...others] = readDiff(patch.join('\n'));
  expect([file.path, file.added, file.removed, others]).toEqual(['my b/file', 2, 1, []]);
  expect(file.lines.slice(1)).toEqual([
    { kind: 'same', text: 'same', before: 7, after: 7 },
    { kind: 'removed', text: '-- old', before: 8 },
    { kind: 'added', text: '++ new', after: 8 },
    { kind: 'added', text: '\rdiff --git a/x b/x', after: 9 },
  ]);
});

test('a change of mode and a binary file show, though they have no lines', () => {
  const patch =
    'diff --git a/run b/run\nold mode 100644\nnew mode 100755\ndiff --git a/a.png b/a.png\nBinary files a/a.png and b/a.png differ\n';
  expect(readDiff(patch).map(({ path, lines }) => [path, lines.length])).toEqual([
    ['run', 2],
    ['a.png', 1],
  ]);
  expect(readDiff('')).toEqual([]);
});

test('characters that would hide or reorder code are spelled out, and line endings are not', () => {
  expect(visible('a\u202eb\rc\u200b\té\r\n')).toBe('a⟨U+202E⟩b⟨U+000D⟩c⟨U+200B⟩\té\r\n');
});
