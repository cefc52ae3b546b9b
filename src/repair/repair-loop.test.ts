import { expect, test } from 'vitest';
import { repair } from './repair-loop.ts';

const skill = (name, output) => ({ name, output: [output], source: [] });

/** A commit whose test gate fails with these errors, one test each. */
function failing(...errors) {
  const output = errors.map((error) => `TypeError: ${error}`).join('\n');
  const gate = { name: 'test', verdict: errors.length ? 'regressed' : 'passes', counts: { regressed: errors.length } };
  return {
    errors,
    output,
    newOutput: output,
    sightings: [],
    evidence: { regressed: errors.length > 0, gates: [gate] },
  };
}

/** `rules` maps an error to the fixes that its skill offers, and each fix to the errors that it leaves. */
async function run(first, rules, maxTrials = 8) {
  const planned = [];
  const bench = {
    signal: new AbortController().signal,
    skills: Object.keys(rules).map((error) => skill(error, new RegExp(`: ${error}$`, 'm'))),
    async plan(_, { name }) {
      planned.push(name);
      if (rules[name] instanceof Error) throw rules[name];
      return rules[name].map((fix) => ({ kind: 'source', ...fix }));
    },
    apply:
      async (state, { fix }) =>
      async () =>
        failing(...fix.leaves(state.errors)),
  };
  const { state, tried } = await repair(bench, first, maxTrials);
  return { planned, errors: state.errors, tried: tried.map(({ summary, kept }) => `${kept ? '+' : '-'}${summary}`) };
}

const mends = (error, more = {}) => ({ summary: error, leaves: (all) => all.filter((e) => e !== error), ...more });
const turnsInto = (summary, ...errors) => ({ summary, leaves: () => errors });

test('goes on while fixes help, and asks only the skills that match', async () => {
  const result = await run(failing('a', 'b'), { a: [mends('a')], b: [mends('b')], c: [mends('c')] });
  expect(result).toMatchObject({ errors: [], tried: ['+a', '+b'] });
  expect(result.planned).not.toContain('c');
});

test('keeps a fix that only uncovers the next fault, once that one is mended', async () => {
  expect(await run(failing('a'), { a: [turnsInto('a', 'b')], b: [mends('b')] })).toMatchObject({
    errors: [],
    tried: ['+a', '+b'],
  });
});

test('undoes fixes that lead nowhere, and tries the next on the state before them', async () => {
  const rules = { a: [turnsInto('same', 'a'), turnsInto('astray', 'b'), mends('a')], b: [turnsInto('on', 'c')] };
  expect(await run(failing('a'), rules)).toMatchObject({ errors: [], tried: ['-same', '-astray', '-on', '+a'] });
});

test('tries the least risky kind of fix first', async () => {
  const rules = { a: [mends('a', { summary: 'flag', kind: 'legacy-flag' }), mends('a', { kind: 'lockfile' })] };
  expect((await run(failing('a'), rules)).tried).toEqual(['+a']);
});

test('stops at its limit, though two rules undo each other', async () => {
  const rules = { a: [turnsInto('to b', 'b')], b: [turnsInto('to a', 'a')] };
  expect(await run(failing('a'), rules, 3)).toMatchObject({ errors: ['a'], tried: ['-to b', '-to a', '-to b'] });
  expect(await run(failing('a'), rules, 0)).toMatchObject({ planned: [], tried: [] });
});

test('a rule that throws costs only its own try, and a full disk stops the row', async () => {
  const result = await run(failing('a', 'b'), { a: new Error('Oops'), b: [mends('b')] });
  expect(result).toMatchObject({ errors: ['a'], tried: expect.arrayContaining(['-The rule failed', '+b']) });
  await expect(run(failing('a'), { a: new Error('no space left on device') })).rejects.toThrow('no space');
});
