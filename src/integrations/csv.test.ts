import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toCsv } from './csv.ts';

const cellOf = (text: unknown): string | undefined => parse(toCsv([{ id: 1, text }], ['id', 'text']))[1]?.[1];

test('columns reach into records, and ordinary values stay as they are', () => {
  const records = [
    { id: 1, target: 'git@host:acme/a-b.git', reason: { message: 'Said "no", twice\nand left' }, cost: -0.5 },
    { id: 2, target: '/code/a', reason: null, cost: 0 },
  ];
  expect(toCsv(records, ['id', 'target', 'reason.message', 'cost'])).toBe(
    'id,target,reason.message,cost\n1,git@host:acme/a-b.git,"Said ""no"", twice\nand left",-0.5\n2,/code/a,,0\n',
  );
  expect(toCsv([], ['id', 'target'])).toBe('id,target\n');
});

test.each([
  ['=1+1', "'=1+1"],
  ['@acme/team', "'@acme/team"],
  ['＝1', "'＝1"],
  [' \u00a0-1+1', "' \u00a0-1+1"],
  ['\t=1', "'\t'=1"],
  ['\r\n+f(1)', "'\r\n'+f(1)"],
  ['a\n-1|cmd', "a\n'-1|cmd"],
  ['Found:\n- one, two.\n@scope/y; -3', "Found:\n- one, two.\n'@scope/y; -3"],
  ['a; =1', "a;' =1"],
  ['a;"=1', 'a;\'"=1'],
  [['a;=1'], '["a;\'=1"]'],
])('%j is written as %j', (text, written) => {
  expect(cellOf(text)).toBe(written);
});

test('no cell can call a function, whatever a spreadsheet splits on and whether or not it heeds quotes', () => {
  const text = fc.string({ unit: fc.constantFrom(...'=+-@ \t\r\n;,"\'a('), maxLength: 8 });
  const property = fc.property(text, text, (first, second) => {
    const csv = toCsv([{ first, second }], ['first', 'second']);
    const byCommas = parse(csv, { record_delimiter: ['\n', '\r'] }).flat();
    // After a tab, a semicolon or a line break, the next value follows a comma, which begins no formula.
    const pieces = [...csv.split(/[;\r\n]/), ...csv.split(/[\t\r\n]/)];
    // A quote straight after a word is a syntax error, whatever follows it.
    const risky = pieces.filter((piece) => !/^[\s"]*[+\-@][-@ ,a]*a($|")/.test(piece));
    expect(risky.filter((piece) => /^[\s"]*[=+\-@]/.test(piece))).toEqual([]);
    expect(byCommas.filter((cell) => /^\s*[=+\-@]/.test(cell))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
