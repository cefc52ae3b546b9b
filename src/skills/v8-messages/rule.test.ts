import { expect, test } from 'vitest';
import { exportsOf, runRule } from '../../ecosystems/node/source/fixture.ts';
import rule from './rule.ts';

const catching = (check: string, call = 'JSON.parse(text)'): string =>
  `module.exports = (text) => {\n  try { ${call}; } catch (e) { return ${check}; }\n};\n`;

test.each([
  [`e.message === "Cannot read property 'x' of undefined"`, 'text.x'],
  [String.raw`e.message.includes('Cannot set property \'x\' of undefined')`, 'text.x = 1'],
  ["/^Cannot read property 'x' of undefined$/.test(e.message)", 'text.x'],
])('%s matches again', async (check, call) => {
  const before = catching(check, call);
  const after = (await runRule(rule, { 'a.js': before })).files['a.js'] ?? '';
  expect([before, after].map((code) => exportsOf<() => boolean>(code)())).toEqual([false, true]);
});

// With what Node 18 said of each.
const BAD_JSON: [unknown, string][] = [
  ['// a\n{}', 'token /'],
  ['{ // a\n}', 'token /'],
  ['{"a": 1 /* b */}', 'token /'],
  ['{} // a', 'token /'],
  ['{"a": "/",}', 'token }'],
  ['<html>', 'token <'],
  ['{"a" "b"}', 'string'],
  ['[1 2]', 'number'],
  ['{"a": 1', 'end of JSON input'],
  ['', 'end of JSON input'],
  [undefined, 'token u'],
  [{}, 'token o'],
];

test.each([
  ["e.message.indexOf('Unexpected token /') === 0", 'token /'],
  ['e.message.includes("Unexpected token <")', 'token <'],
  ['/^Unexpected token [<uo]/.test(e.message)', 'token [<uo]'],
  ["e.message.startsWith('Unexpected string')", 'string'],
  ["e.message === 'Unexpected end of JSON input'", 'end'],
])('%s holds for the same inputs as before', async (check, old) => {
  const { findings, files } = await runRule(rule, { 'a.js': catching(check) });
  const matches = exportsOf<(text: unknown) => boolean>(files['a.js'] ?? '');
  expect(findings).toMatchObject([{ needsPerson: true }]);
  expect(BAD_JSON.filter(([text]) => matches(text))).toEqual(BAD_JSON.filter(([, said]) => said.match(`^${old}`)));
  expect((await runRule(rule, files)).findings).toEqual([]);
});

test.each([
  ['a.js', "x = e.message.startsWith('Cannot read property');"],
  ['a.js', `x = e.message.match("Cannot read property 'x' of null");`],
  ['a.js', catching("e.message.includes('Unexpected token /')", 'JSON.parse(read(text))')],
  ['a.js', catching("e.message.includes('Unexpected token /')", 'text = JSON.parse(text)')],
  ['a.js', catching("e.message === 'Unexpected token / in JSON at position 0'")],
  ['test/a.js', catching("e.message.includes('Unexpected token /')")],
])('it is reported and left alone in %s: %s', async (path, code) => {
  const outcome = await runRule(rule, { [path]: code }, { gates: ['test'] });
  expect(outcome).toMatchObject({ findings: [{ code: 'v8-messages' }], summaries: [] });
});

test.each([
  "JSON.parse(a); throw new SyntaxError('Unexpected token ' + token + ' in JSON');",
  "x = e.message.includes('Unexpected token <');",
  'x = /Unexpected token . in JSON|is not valid JSON/.test(m);',
  "x = m.includes('Cannot read property') || m.includes('Cannot read properties');",
  `it("avoids Cannot read property 'x' of undefined", f);`,
])('nothing is found in %s', async (code) => {
  expect((await runRule(rule, { 'a.js': code })).findings).toEqual([]);
});
