import { expect, test } from 'vitest';
import { faultAt, hasImportAssertion } from './faults.ts';
import { stacksIn } from './stacks.ts';

test('a removed API is followed through aliases, so a release that only renames it is not taken for mended', () => {
  const fault = faultAt('TypeError: u.isDate is not a function', "var u = require('util');\nu.isDate(x);", 2);
  expect(fault?.("const { isDate } = require('node:util');")).toBe(true);
  expect(fault?.("import util from 'util'; util.isDate(x)")).toBe(true);
  expect(fault?.("const u = require('util'); u.types.isDate(x);")).toBe(false);
  expect(fault?.("const { isDate } = require('util').types;")).toBe(false);
});

test('any other fault is the line that threw, however it is formatted', () => {
  const fault = faultAt('TypeError: Cannot set property', "var a;\nvar b = process.binding('natives');", 2);
  expect(fault?.('const b=process.binding("natives")')).toBe(true);
  expect(fault?.('const b = builtinModules')).toBe(false);
  expect(faultAt('TypeError: no', 'throw error;', 1)).toBeUndefined();
});

test('an import assertion is told from a comment about one, and from an attribute', () => {
  expect(hasImportAssertion('import data from "./a.json" assert { type: "json" };')).toBe(true);
  expect(hasImportAssertion(' * import data from "./a.json" assert { type: "json" };')).toBe(false);
  expect(hasImportAssertion('import data from "./a.json" with { type: "json" };')).toBe(false);
});

test("only an error that is thrown inside a package counts, and not one that passes through a runner's", () => {
  const output = `TypeError: mine
    at lib/own.js:1:1
    at run (node_modules/mocha/run.js:2:2)
TypeError: theirs
    at check (node:internal/validators:1:1)
    at f (node_modules/.pnpm/@a+b@1.0.0/node_modules/@a/b/lib/c.js:7:3)`;
  expect(stacksIn(output)).toMatchObject([
    { error: 'TypeError: theirs', frames: [{ name: '@a/b', path: 'lib/c.js', line: 7 }] },
  ]);
});

test('a message of several lines still leads to its package', () => {
  const output =
    'TypeError: util.isDate is not a function\nOccurred while linting a.js\n    at f (node_modules/old/i.js:3:1)\n';
  expect(stacksIn(output)).toMatchObject([{ frames: [{ name: 'old', path: 'i.js', line: 3 }] }]);
});
