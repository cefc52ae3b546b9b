import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runRule } from '../../ecosystems/node/source/fixture.ts';
import { readSkill } from '../../repair/read-skill.ts';
import rule from './rule.ts';
import { REMOVED } from './table.ts';

const skill = readSkill(import.meta.dirname);
const UTIL = "const util = require('util');\n";
const FS = "const fs = require('fs');\n";
const run = (code: string, path = 'a.js') =>
  runRule(rule, { [path]: code }, { from: /\.path\b/.test(code) ? '18.20.0' : '12.22.0', to: '26.0.0' });
const onNode = (major: number, code: string): string =>
  execFileSync(join(process.env[`DROVER_TEST_NODE_${major}`] ?? '', 'node'), ['--no-warnings', '-p', code], {
    encoding: 'utf8',
  });

describe('a removed API is replaced', () => {
  test.each([
    ['a member', `${UTIL}util.isDate(a);`, `${UTIL}util.types.isDate(a);`],
    ['an inline require', "require('node:util').isRegExp(a);", "require('node:util').types.isRegExp(a);"],
    [
      'an alias of an alias',
      `${UTIL}let U; U = util; U['isDate'](a);`,
      `${UTIL}let U; U = util; U['types']['isDate'](a);`,
    ],
    ['a re-export', `${UTIL}exports.d = util.isDate;`, `${UTIL}exports.d = util.types.isDate;`],
    [
      'a pattern',
      "const { isDate: d } = require('util'); d(a);",
      "const { types: { isDate: d } } = require('util'); d(a);",
    ],
    ['a default import', "import u from 'util'; u.isDate(a);", "import u from 'util'; u.types.isDate(a);"],
    [
      'a dynamic import',
      "(await import('util')).default.isDate(a);",
      "(await import('util')).default.types.isDate(a);",
    ],
    [
      'named imports, where the new name is taken',
      "import { isDate, isRegExp as r } from 'util';\nconst types = { isDate, r: r(a) };",
      "import { types as types2 } from 'util';\nconst types = { isDate: types2.isDate, r: types2.isRegExp(a) };",
    ],
    ['an unused import', "import { format, log } from 'util';", "import { format } from 'util';"],
    ['a renamed export', "export { tmpDir } from 'os';", "export { tmpdir as tmpDir } from 'os';"],
    ['a module that is then unused', `${UTIL}\nif (!util.isString(a.b)) c();`, "if (typeof a.b !== 'string') c();"],
    [
      'one of several declarations',
      "var a = 1\n  , { isNull, format } = require('util')\n  , n = require('util').isNumber;\nx = isNull(a) + n(a);",
      "var a = 1\n  , { format } = require('util');\nx = (a === null) + (typeof a === 'number');",
    ],
    [
      'a check in a check',
      "import * as u from 'util';\nx = u.isBuffer(u.isObject(a) && a);",
      "x = Buffer.isBuffer((a !== null && typeof a === 'object') && a);",
    ],
    [
      'an argument that must be evaluated once',
      `${UTIL}\nx = util.isNullOrUndefined(next());\n`,
      'function legacyIsNullOrUndefined(value) {\n  return value === null || value === undefined;\n}\n\nx = legacyIsNullOrUndefined(next());\n',
    ],
    [
      'a feature test that would turn the use away',
      `${UTIL}if (!util.isDate) throw e; util.isDate(a);`,
      `${UTIL}if (!util.types.isDate) throw e; util.types.isDate(a);`,
    ],
    ['a constant', `${FS}fs.access(p, fs.R_OK, f);`, `${FS}fs.access(p, fs.constants.R_OK, f);`],
    [
      'SlowBuffer',
      "const { SlowBuffer } = require('buffer');\nx = new SlowBuffer(8);",
      'x = Buffer.allocUnsafeSlow(8);',
    ],
    [
      'the entries of a folder',
      `${FS}for (const e of fs.readdirSync(d, o).filter(f)) use(e.path, d.path);`,
      `${FS}for (const e of fs.readdirSync(d, o).filter(f)) use(e.parentPath, d.path);`,
    ],
    ['a whole module', "x = require('_stream_readable');", "x = require('stream').Readable;"],
    [
      'the count of a Brotli stream',
      "x = require('zlib').createBrotliCompress().bytesRead;",
      "x = require('zlib').createBrotliCompress().bytesWritten;",
    ],
    ['a global', 'GLOBAL.a = 1;', 'global.a = 1;'],
    [
      'among JSX, a BOM, CRLF and emoji',
      "\uFEFF// é😀\r\nimport u from 'util';\r\nx = <p>😀 {u.isDate(a)}</p>;\r\n",
      "\uFEFF// é😀\r\nimport u from 'util';\r\nx = <p>😀 {u.types.isDate(a)}</p>;\r\n",
    ],
  ])('%s', async (_, before, after) => {
    const { findings, files } = await run(before);
    expect(findings[0]).toMatchObject({ code: 'removed-api', needsPerson: true });
    expect(files['a.js']).toBe(after);
    expect((await run(after)).findings).toEqual([]);
  });

  test('in TypeScript, with a helper that narrows and is written as the file is', async () => {
    const before =
      'import util = require("util")\r\n\r\nf(() => {\r\n\treturn all.filter((util as X).isString)\r\n})\r\n';
    expect((await run(before, 'a.ts')).files['a.ts']).toBe(
      'function legacyIsString (value: unknown): value is string {\r\n\treturn typeof value === "string"\r\n}\r\n\r\n' +
        'f(() => {\r\n\treturn all.filter(legacyIsString)\r\n})\r\n',
    );
  });

  test('so that each type check answers on Node 24 as the original did on Node 20', async () => {
    const names = REMOVED.flatMap(({ paths }) => /^util\.(is\w+)$/.exec(paths[0] ?? '')?.[1] ?? []);
    const code = `${UTIL}const values = [null, undefined, 0, NaN, '', false, 1n, Symbol(), {}, [], () => {}, new Date(),
      /a/, new String(''), Buffer.alloc(1), new Uint8Array(1), new Error(), Object.create(Error.prototype),
      { [Symbol.toStringTag]: 'Error' }, ...require('vm').runInNewContext('[new Date(), /a/, new Error()]')];
      JSON.stringify([${names.map((n) => `values.map(util.${n}), values.map((v) => [util.${n}(v), !util.${n}(v)])`)}])`;
    expect(names).toHaveLength(14);
    expect(onNode(24, (await run(code)).files['a.js'] ?? '')).toBe(onNode(20, code));
  });
});

test.each([
  ['one with no equivalent', `${UTIL}util.log(a);`],
  ['a variable that may hold something else', "let u = require('util'); u = other; u.isDate(a);"],
  ['a module kept in a property', "this.u = require('util'); this.u.isDate(a);"],
  ['the fallback of something else', `${UTIL}x = options.log || util.log;`],
  ['the branch in which it is missing', `${UTIL}if (typeof util.log !== 'function') util.log(a);`],
  ['a swallowed error', `${UTIL}try { util.log(a); } catch {}`],
  ['an import that fails before its test', "import { log } from 'util'; if (log) log(a);"],
  ['a re-export by name', "export { isString } from 'util';"],
  ['an exported pattern', "export const { isString } = require('util');"],
  ['a require made in an ES module', "const r = createRequire(import.meta.url); r('timers').enroll(a);"],
  ["Babel's output", "var _u = _interopRequireDefault(require('util')); (0, _u.default.log)(a);"],
  ['a prototype', "var S = require('buffer').SlowBuffer; S.prototype.equal = f;"],
  ['a setting', "require('crypto').DEFAULT_ENCODING = 'hex';"],
  ['an option', `${FS}fs.promises.rmdir(d, { recursive: true });`],
  ['data with a wrong fallback', 'x = dirent.path || folder;'],
  ['a guess by name', 'app.get((req, res) => res.writeHeader(200));'],
  ['Flow', "import u from 'util'; function f(a: ?string): void { u.log(a); }"],
  ['after an import attribute', "export * from './a.json' with { type: 'json' };\nprocess.assert(a);"],
])('a person decides on %s', async (_, code) => {
  const { findings, summaries } = await run(code);
  expect(findings).toMatchObject([{ needsPerson: true }]);
  expect(summaries).toEqual([]);
  expect(skill.source.some((pattern) => pattern.test(code))).toBe(true);
});

test.each([
  ['comments and strings', `${UTIL}// util.isDate(a)\nx = 'util.isDate(a)';`],
  ['what still exists', `${UTIL}${FS}util.isArray(a); util._extend(a, b); fs.rmdirSync(d);`],
  ['another module', "const util = require('./util'); util.isDate(a);"],
  ['a parameter that shadows', `${UTIL}f(({ util }) => util.isDate(a));`],
  ['a hoisted variable that shadows', `${UTIL}function f() { util.isDate(a); if (b) { var util = c; } }`],
  ["a bundle's own require", "(function (require) { require('util').isDate(a); })(r);"],
  ['a fallback', `${UTIL}const isDate = util.isDate || mine;`],
  ['a default', "const { isDate = mine } = require('util'); isDate(a);"],
  ['a tested call', `${UTIL}if (typeof util.log === 'function') util.log(a); else mine(a);`],
  ['a tested variable', "const { log } = require('util'); function f() { if (!log) return mine(a); log(a); }"],
  ['a fallback for older Nodes', `${FS}x = fs.constants ? fs.constants.F_OK : fs.F_OK; y = (fs.constants || fs).R_OK;`],
  ['data with its successor', 'x = dirent.parentPath ?? dirent.path;'],
  ['a polyfill', `${UTIL}if (!util.isDate) util.isDate = mine;`],
  ['an unused name', "const { isDate } = require('util');"],
])('nothing is found in %s', async (_, code) => {
  expect(await run(code)).toMatchObject({ findings: [], summaries: [] });
});

test('only what the target lacks is found', async () => {
  const files = { 'a.js': `${UTIL}${FS}util.isDate(fs.F_OK);` };
  const counts = ['22.0.0', '24.0.0', '25.0.0'].map(async (to) => (await runRule(rule, files, { to })).findings.length);
  expect(await Promise.all(counts)).toEqual([0, 1, 2]);
});

test('only shipped code needs a person, and tests are rewritten only when a gate regresses', async () => {
  const shipped = ['lib/docs/a.js', 'lib/test.js', 'packages/demo/a.js'];
  const paths = [...shipped, 'test/a.js', 'src/a.spec.ts', 'examples/src/a.js', 'bench.js'];
  const files = {
    ...Object.fromEntries(paths.map((path) => [path, `${UTIL}util.isDate(a);`])),
    'packages/demo/package.json': '',
  };
  const green = await runRule(rule, files);
  expect(green.findings.filter(({ needsPerson }) => needsPerson).map(({ file }) => file)).toEqual(shipped);
  expect(green.summaries).toEqual(['Replace util.isDate in 3 files']);
  const red = await runRule(rule, files, { gates: ['test'] });
  expect(red.summaries).toEqual([5, 3, 7].map((count) => `Replace util.isDate in ${count} files`));
});

test('what the repository defines itself is not replaced', async () => {
  const files = { 'patch.js': `${UTIL}util.isObject = mine;`, 'a.js': `${UTIL}x = util.isObject(a);` };
  expect(await runRule(rule, files)).toMatchObject({ findings: [{ file: 'a.js', needsPerson: true }], summaries: [] });
});

test('util.types in a package for browsers needs a person', async () => {
  const { findings } = await runRule(rule, { 'a.js': `${UTIL}util.isDate(a);`, 'package.json': '{ "browser": {} }' });
  expect(findings.at(-1)).toMatchObject({ code: 'browser-util', needsPerson: true });
});

test('the table agrees with Node 20 and 24, and the skill searches for all of it', () => {
  // getCallSite came after Node 20.
  const isPlain = (path = ''): boolean => /^(?!global|util.getCallSite)[\w.]+$/.test(path);
  const plain = REMOVED.filter(({ paths, calledWith }) => !calledWith && isPlain(paths[0]));
  const reads = plain.map(({ paths }) => paths[0]?.replace(/^\w+/, "require('$&')") ?? '');
  for (const major of [20, 24]) {
    const present = JSON.parse(onNode(major, `JSON.stringify([${reads.map((read) => `${read} !== undefined`)}])`));
    expect(reads.filter((_, at) => present[at])).toEqual(reads.filter((_, at) => (plain[at]?.removed ?? 0) > major));
  }
  expect(reads.filter((read) => !skill.source.some((pattern) => pattern.test(read)))).toEqual([]);
});
