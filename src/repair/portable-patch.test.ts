import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { transplant } from './portable-patch.ts';

const patchOf = (before, after) =>
  createTwoFilesPatch('a/index.js', 'b/index.js', before, after, '', '', { context: 3 });
const PATCH = patchOf('one();\nold(x);\ntwo();\n', "const fresh = require('fresh');\none();\nfresh(x);\ntwo();\n");

async function applied(patch, files) {
  const result = await transplant(patch, { files: Object.keys(files), read: async (path) => files[path] });
  return result && Object.fromEntries(result);
}

test('gives the file that it was made from, or declines', async () => {
  const file = fc
    .array(fc.constantFrom('a();', 'b();', 'c();', 'd();', '}', ''), { minLength: 1 })
    .map((lines) => `start();\n${lines.join('\n')}\nend();\n`);
  let taken = 0;
  for (const [before, after] of fc.sample(fc.tuple(file, file), { seed: 7, numRuns: 300 })) {
    const result = await applied(patchOf(before, after), { 'index.js': before });
    if (result) expect(result['index.js']).toBe(after);
    taken += Number(Boolean(result));
  }
  expect(taken).toBeGreaterThan(250);
});

test('keeps a BOM, CRLF, indentation, a directive and a missing last newline', async () => {
  expect(await applied(PATCH, { 'index.js': "\ufeff'use strict';\r\nif (x) {\r\n\told(x);\r\n}" })).toEqual({
    'index.js': "\ufeff'use strict';\r\nconst fresh = require('fresh');\r\nif (x) {\r\n\tfresh(x);\r\n}",
  });
});

test('finds the lines in other source files, and never in a test', async () => {
  const files = { 'index.js': 'other();\n', 'lib/a.js': 'old(x);\n', 'test/a.js': 'old(x);\n' };
  expect(Object.keys(await applied(PATCH, files))).toEqual(['lib/a.js']);
});

test.each(['old(y);\n', 'old(x);\nold(x);\n'])('declines where the line is absent or ambiguous: %j', async (text) => {
  expect(await applied(PATCH, { 'index.js': text })).toBeUndefined();
});
