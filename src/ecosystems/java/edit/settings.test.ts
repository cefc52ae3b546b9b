import { expect, test } from 'vitest';
import * as jvm from './index.ts';

test.each([
  ['a.yml', 'a:\n  oldName: 1 # why\n---\na.old-name.x: 2\n', 'a:\n  new: 1 # why\n---\na.new.x: 2\n'],
  ['a.yml', 'a: { old_name: 1 }', 'a: { new: 1 }'],
  [
    'a.properties',
    '\uFEFFa.oldName = 1\r\n# a.old-name=2\r\nb=\\\r\na.old-name\r\n',
    '\uFEFFa.new = 1\r\n# a.old-name=2\r\nb=\\\r\na.old-name\r\n',
  ],
])('a key of %s is renamed in any spelling: %#', (file, text, renamed) => {
  expect(jvm.renameSetting(file, text, 'a.old-name', 'a.new')).toBe(renamed);
});

test('a key that leaves its map takes its value along, and leaves no empty map', () => {
  const text = 'a:\n  b:\n    c:\n      - 1\n      - 2\n  e: 3\n';
  expect(jvm.renameSetting('a.yml', text, 'a.b.c', 'a.d.c')).toBe('a:\n  d.c:\n    - 1\n    - 2\n  e: 3\n');
});

test.each(['a: 1\nb.c: 2\n', 'x: &x\n  k: 1\na: { k: 1 }\nb: { c: { k: 2 } }\n'])(
  'a rename onto a key that is there is refused: %#',
  (text) => {
    expect(() => jvm.renameSetting('a.yml', text, 'a', 'b.c')).toThrow('cannot be renamed');
  },
);

test('a key is set in place, or added to the deepest map on its way', () => {
  const text = 'a:\r\n    b: 1\r\nc: 2';
  expect(jvm.setSetting('a.yml', text, 'a.b', 'yes')).toBe(text.replace('1', '"yes"'));
  expect(jvm.setSetting('a.yml', text, 'a.d.e', true)).toBe(text.replace('1', '1\r\n    d:\r\n        e: true'));
  expect(jvm.setSetting('a.yml', '', 'a.b', 1)).toBe('a:\n  b: 1\n');
  expect(jvm.setSetting('a.properties', 'a=1\n', 'b.c', 2)).toBe('a=1\nb.c=2\n');
});

test('broken YAML is named, with its line', () => {
  expect(() => jvm.settingsIn('a.yml', 'a: 1\n b: [')).toThrow(/a\.yml is not YAML: .*line \d/);
});
