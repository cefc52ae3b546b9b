import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { runRule } from '../ecosystems/node/source/fixture.ts';
import { readSkill } from '../repair/read-skill.ts';
import importAssertions from './import-assertions/rule.ts';
import localhost from './localhost-ipv6/rule.ts';
import readOnlyGlobals from './read-only-globals/rule.ts';
import requireEsm from './require-esm/rule.ts';

describe('import-assertions', () => {
  const CLAUSE = "assert { type: 'json' }";

  test.each(['a.mjs', 'a.ts', 'a.tsx'])('every form of assertion in %s becomes an attribute', async (path) => {
    const lines = [
      `import a from './é😀.json' ${CLAUSE};`,
      `import './b.json' ${CLAUSE}`,
      `export { default as c } from "./c.json"assert{type:"json"};`,
      `export * from './d.json' assert {\r\n  type: 'json',\r\n};`,
      "await import(name, { assert: { type: 'json' } });",
      "await import('./e.json', { 'assert': { type: 'json' } });",
    ];
    const { findings, files } = await runRule(importAssertions, { [path]: lines.join('\r\n') });
    expect(findings.filter(({ needsPerson }) => needsPerson)).toHaveLength(lines.length);
    expect(files[path]).toBe(lines.join('\r\n').replaceAll('assert', 'with'));
  });

  test.each([
    `// import a from './a.json' ${CLAUSE};`,
    `x = \`import a from './a.json' ${CLAUSE}\`;`,
    "import assert from 'assert'\nassert(a)",
    "import(name, { assert: { type: 'json' }, with: { type: 'json' } });",
    "load(name, { assert: { type: 'json' } });",
  ])('nothing is found in %s', async (code) => {
    expect(await runRule(importAssertions, { 'a.js': code })).toMatchObject({ findings: [], summaries: [] });
  });
});

describe('localhost-ipv6', () => {
  test.each([
    "s.listen(80, 'localhost', f);",
    'app.listen({ port, host: "localhost" });',
    "s.listen(80, HOST || 'localhost');",
  ])('%s keeps its address', async (code) => {
    expect((await runRule(localhost, { 'a.js': code })).files['a.js']).toBe(code.replace('localhost', '127.0.0.1'));
    expect((await runRule(localhost, { 'a.js': code }, { from: '18.0.0' })).findings).toEqual([]);
  });

  test('a client and a log line are left alone', async () => {
    const code = "s.listen(80, () => log('localhost')); connect(80, 'localhost');";
    expect((await runRule(localhost, { 'a.js': code })).findings).toEqual([]);
  });
});

describe('read-only-globals', () => {
  const LIKE_NODE = `var global = globalThis, mine = {};
  for (const name of ['crypto', 'navigator']) Object.defineProperty(global, name, { get: () => 'built in', configurable: true });`;

  test.each([
    ['navigator', 'global.navigator = mine;'],
    ['crypto', "globalThis['crypto'] = (0, mine)"],
    ['crypto', 'crypto = mine;'],
    ['navigator', 'if (mine) global.navigator =\n  mine; else 0;'],
  ])('%s is set again by: %s', async (name, code) => {
    const { findings, files } = await runRule(readOnlyGlobals, { 'a.js': code });
    const isSet = (text?: string) => runInNewContext(`${LIKE_NODE}\n${text};\n${name} === mine`);
    expect(findings).toMatchObject([{ needsPerson: true }]);
    expect([isSet(code), isSet(files['a.js'])]).toEqual([false, true]);
    expect(readSkill(join(import.meta.dirname, 'read-only-globals')).source.some((pattern) => pattern.test(code))).toBe(
      true,
    );
  });

  test.each(['x = global.navigator = mine;', 'Object.assign(global, { window, navigator });'])(
    'a person decides on %s',
    async (code) => {
      expect(await runRule(readOnlyGlobals, { 'a.js': code })).toMatchObject({
        findings: [{ needsPerson: true }],
        summaries: [],
      });
    },
  );

  test.each([
    ['a variable', "let crypto; crypto = require('crypto');", '14.0.0'],
    ['a polyfill', "if (typeof crypto === 'undefined') global.crypto = mine; globalThis.crypto ??= mine;", '14.0.0'],
    ['what the old Node ignored too', 'global.crypto = mine;', '20.0.0'],
  ])('nothing is found in %s', async (_, code, from) => {
    expect((await runRule(readOnlyGlobals, { 'a.js': code }, { from })).findings).toEqual([]);
  });
});

describe('require-esm', () => {
  const FALLBACK = "try { a = require(p); } catch (e) { if (e.code === 'ERR_REQUIRE_ESM') a = import(p); }";

  test.each([
    ['a fallback that no longer runs', FALLBACK, '20.18.0', 1],
    ['one that the old Node did not run either', FALLBACK, '20.19.0', 0],
    ['one that knows the new error', `${FALLBACK} f('ERR_REQUIRE_ASYNC_MODULE');`, '18.0.0', 0],
    ['a comment', "// 'ERR_REQUIRE_ESM'", '18.0.0', 0],
  ])('%s', async (_, code, from, count) => {
    const { findings } = await runRule(requireEsm, { 'a.js': code }, { from });
    expect(findings.filter(({ needsPerson }) => needsPerson)).toHaveLength(count);
  });
});
