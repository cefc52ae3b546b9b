import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SkillLibrary, skillsIn } from './library.ts';
import { searchSource } from './search-source.ts';

const SKILL = `---
name: old-logger
description: The logger is old.
metadata:
  node: '>=22'
  match-output: |
    No such module: \\w+
  match-source: oldLogger\\(
---

Use the new one.
`;

function load(text) {
  const dir = mkdtempSync(join(tmpdir(), 'drover-skills-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  mkdirSync(join(dir, 'old-logger'));
  if (text) writeFileSync(join(dir, 'old-logger/SKILL.md'), text);
  return skillsIn(dir);
}

test.for([SKILL, `\ufeff${SKILL}`, SKILL.replaceAll('\n', '\r\n'), SKILL.trimEnd()])('reads %#', (text) => {
  expect(load(text)).toMatchObject([
    { name: 'old-logger', guidance: 'Use the new one.', output: [/No such module: \w+/m], source: [/oldLogger\(/m] },
  ]);
});

test.for([
  [undefined, /holds no skill/],
  ['Use the new one.', /must start with a name/],
  [SKILL.replace('old-logger', 'Old Logger'), /lower-case/],
  [SKILL.replace('oldLogger\\(', 'oldLogger('), /Invalid regular expression/],
  [SKILL.replace('>=22', 'new'), /Expected a range/],
  [Buffer.from(SKILL, 'utf16le'), /UTF-8/],
  [SKILL + 'x'.repeat(70_000), /over 64 KB/],
])('refuses a bad skill by its cause: %#', ([text, cause]) => {
  expect(() => load(text)).toThrow(cause);
});

test('a skill about Node is only for a change that moves into its range, and the first of a name counts', () => {
  const [skill] = load(SKILL);
  const library = new SkillLibrary([skill, { ...skill, node: undefined }], async () => ({}));
  expect(library.forChange({ from: '20.1.0', to: '24.0.0' })).toEqual([skill]);
  expect(library.forChange({ from: '18.1.0', to: '20.0.0' })).toEqual([]);
  expect(library.forChange({ from: '24.0.0', to: '24.1.0' })).toEqual([]);
});

test('a rule is loaded only once its skill matches, and one that cannot search calls for a person', async () => {
  const [skill] = load(SKILL);
  const library = new SkillLibrary([{ ...skill, ruleFile: 'rule.ts' }], () => Promise.reject(new Error('Broken')));
  const search = (files) =>
    searchSource(
      library,
      { files: Object.keys(files), readBytes: async (path) => Buffer.from(files[path]) },
      { from: '20.0.0', to: '24.0.0' },
    );
  expect(await search({ 'a.js': 'newLogger()', 'README.md': 'oldLogger()' })).toEqual([]);
  expect(await search({ 'a.js': 'oldLogger()' })).toMatchObject([
    { findings: [{ code: 'skill-failed', needsPerson: true }] },
  ]);
});

test("each of Drover's own skills is named for its folder, can match, and has guidance", () => {
  for (const { name, file, guidance, output, source } of skillsIn(join(import.meta.dirname, '../skills'))) {
    expect(name).toBe(basename(dirname(file)));
    expect([guidance.length, output.length + source.length], name).not.toContain(0);
  }
});
