import { describe, expect, test } from 'vitest';
import { runRule } from '../ecosystems/node/source/fixture.ts';
import { SkillLibrary, skillsIn } from '../repair/library.ts';
import { searchSource } from '../repair/search-source.ts';
import readOnlyGlobals from './read-only-globals/rule.ts';
import removedApi from './removed-api/rule.ts';

type Files = Record<string, string>;

const library = new SkillLibrary(skillsIn(import.meta.dirname), (file) => import(file));
const UTIL = "const util = require('util');\n";
const CRYPTO = "const crypto = require('crypto');\n";
const USE = `${UTIL}util.log(a);`;
const BUNDLE = "m = { 38: (module) => { module.exports = require('util'); }, 1: (module, e, __nccwpck_require__) => {";

/** What calls for a person, through the skills' own patterns. */
async function blocking(input: Files | string, from = '16.20.0'): Promise<string[]> {
  const files = typeof input === 'string' ? { 'a.js': input } : input;
  const repo = {
    files: Object.keys(files),
    read: async (path: string) => files[path],
    readBytes: async (path: string) => Buffer.from(files[path]),
  };
  const sightings = await searchSource(library, repo, { from, to: '24.1.0' });
  const findings = sightings.flatMap((sighting) => sighting.findings).filter(({ needsPerson }) => needsPerson);
  return findings.map(({ code, file }) => `${code} ${file}`);
}

describe('a file with the name of a test or an example', () => {
  test.each([
    ['docs/b.js', { 'a.js': "require('./sample');", 'sample.js': "require('./docs/b');" }],
    ['src/ab-test.ts', { 'src/a.ts': "export * from './ab-test.js';" }],
    ['demo/index.js', { 'package.json': '{ "main": "demo" }' }],
    ['docs/b.js', { 'package.json': '{ "exports": { "./*": { "node": "./docs/*.js" } } }' }],
  ])('is shipped where it is imported or named: %s', async (path, files) => {
    expect(await blocking({ ...files, [path]: USE })).toEqual([`removed-api ${path}`]);
  });

  test('is not shipped by a test, a comment, a runner or a pattern for everything', async () => {
    const load = "require('./test/b');";
    const files = { 'a.test.js': load, 'a.js': `// ${load}`, 'karma.conf.js': load, 'test/b.js': USE };
    expect(await blocking({ ...files, 'package.json': '{ "exports": { "./*": "./*" } }' })).toEqual([]);
  });
});

test.each([
  ['removed-api', 'f((req, res) => res._headers.etag);'],
  ['removed-api', "const m = new (require('http').OutgoingMessage)(); m._headerNames.a;"],
  ['removed-api', "require('tls').createServer().setOptions(a);"],
  ['removed-api', 'stream.asIndexedPairs();'],
  ['removed-api', "const u = Object.assign({}, require('util')); u.isDate(a);"],
  ['removed-api', "((factory) => factory(require('util')))((util) => util.log(a));"],
  ['removed-api', `${UTIL}util['is' + type](a);`],
  ['removed-api', `${UTIL}for (const name of ['isDate']) exports[name] = util[name];`],
  ['removed-api', `${BUNDLE} const u = __nccwpck_require__(38); u.isString(a); function isString() {} } };`],
  ['removed-api', `${UTIL}if (typeof util.log === 'function') util.log(a);`],
  ['removed-api', `${UTIL}function f() { if (!util.log) return; util.log(a); }`],
  ['removed-api', `${UTIL}util.log?.(a);`],
  ['removed-api', `${UTIL}x = 'isDate' in util ? util.isDate(a) : false;`],
  ['create-cipher', `${CRYPTO}crypto[d ? 'createDecipher' : 'createCipheriv'](a, b);`],
  ['openssl-3', `${CRYPTO}const NAME = 'des-ecb'; crypto.createCipheriv(NAME, a, b);`],
  ['openssl-3', `${CRYPTO}crypto.createCipheriv(\n  'seed',\n  a, b);`],
  ['localhost-ipv6', "const host = process.env.HOST || 'localhost'; s.listen(80, host);"],
  ['localhost-ipv6', "const config = { host: 'localhost' }; s.listen(80, config.host);"],
  ['read-only-globals', "global.crypto ??= require('crypto');"],
  ['read-only-globals', "x = typeof navigator !== 'undefined' ? window.location : y;"],
  ['read-only-globals', "const inNode = typeof navigator === 'undefined'; if (!inNode) document.write(a);"],
  ['removed-flag', "require('child_process').fork(a, { execArgv: ['--no-experimental-fetch'] });"],
])('%s is found, and left to a person, in: %s', async (code, text) => {
  expect(await blocking(text)).toEqual([`${code} a.js`]);
  expect((await runRule(removedApi, { 'a.js': text })).summaries).toEqual([]);
});

test.each([
  'x = res.getHeaders ? res.getHeaders() : res._headers;',
  'chart.setOptions(a);',
  `${UTIL}f(util); const B = require('buffer').Buffer; B.isBuffer(a);`,
  'list.map((dirent) => dirent.path);',
  `${UTIL}const _ = require('lodash'); f(util); _.isString(a); Buffer.isBuffer(a); util.types.isDate(a); logger.log(a);`,
  `${UTIL}const mine = { ...util, isDate(a) {} }; mine.isDate(a);`,
  `${BUNDLE} __nccwpck_require__(38).inherits(a, b); __nccwpck_require__(2).isString(a); } };`,
  `${CRYPTO}crypto.createHash('sha256').update('seed'); f('cast-vote', 'des-ede3-cbc');`,
  `${CRYPTO}['md5', 'whirlpool'].filter((a) => crypto.getHashes().includes(a)).map(crypto.createHash);`,
  "const host = 'localhost'; s.listen(80, () => log(host));",
  "globalThis.crypto ??= require('crypto').webcrypto;",
  "if (typeof navigator !== 'undefined' && typeof window !== 'undefined') document.write(a);",
  "if (typeof navigator !== 'undefined' && /MSIE/.test(navigator.userAgent)) window.focus();",
  "options.add('--experimental-policy');",
])('nothing is found in: %s', async (text) => {
  expect(await blocking(text)).toEqual([]);
});

test.each([
  ["module.exports = { ...require('util') };", ['removed-api a.js']],
  ["export * from 'node:util';", ['removed-api a.js']],
  ["module.exports = { ...require('util'), isNull: (a) => a === null };", []],
  ["exports.format = require('util').format;", []],
])('a use through a module of its own: %s', async (wrapper, found) => {
  expect(await blocking({ 'a.js': "const { isNull } = require('./b'); isNull(a);", 'b.js': wrapper })).toEqual(found);
});

test.each([
  ['cli', `#!/usr/bin/env node\n${USE}`],
  ['named', USE],
  ['a.vue', "<p>it's</p>\n<script lang=\"ts\">\nimport { isNull } from 'util'\nconst a: B = isNull(c)\n</script>"],
  ['a.svelte', `<script>${USE}</script>`],
  ['a.coffee', "util = require 'util'\n# util.log a\nf = (v) -> util.isString v"],
  ['b.coffee', "{isDate} = require('util')\nf() if isDate v"],
  ['big.js', `${USE}\n/*${' '.repeat(3_000_000)}*/`],
])('%s is searched', async (path, text) => {
  const files = { [path]: text, 'package.json': '{ "bin": { "a": "./named" } }', NOTES: USE };
  expect(await blocking(files)).toEqual([`removed-api ${path}`]);
});

test('the esm loader is seen after another in a list', async () => {
  const manifest = JSON.stringify({ mocha: { require: ['ts-node/register', 'esm'] } }, null, 2);
  expect(await blocking({ 'package.json': manifest })).toEqual(['esm-loader package.json']);
});

test('a file that is too large to search says so', async () => {
  expect(await blocking(`${USE}${' '.repeat(10_000_000)}`)).toEqual(['not-searched a.js']);
});

test('a guard with no fallback goes with the use', async () => {
  const { files } = await runRule(removedApi, { 'a.js': `${UTIL}x = util.isString && util.isString(v) ? 1 : 2;` });
  expect(files['a.js']).toBe("x = typeof v === 'string' ? 1 : 2;");
});

test('a global is not defined as what it already is', async () => {
  const outcome = await runRule(readOnlyGlobals, { 'a.js': 'global.crypto = global.crypto || mine;' });
  expect(outcome).toMatchObject({ findings: [{ needsPerson: true }], summaries: [] });
});

test.each(['// Generated by CoffeeScript 1.12.7\n$', '$\n//# sourceMappingURL=a.js.map'])(
  'a rewrite of generated code needs a person: %j',
  async (frame) => {
    const { findings, files } = await runRule(removedApi, { 'a.js': frame.replace('$', `${UTIL}util.isDate(a);`) });
    expect(files['a.js']).toContain('util.types.isDate');
    expect(findings.at(-1)).toMatchObject({ code: 'generated-code', needsPerson: true });
  },
);
