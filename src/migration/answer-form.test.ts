import { expect, test } from 'vitest';
import { z } from 'zod';
import { without } from './answer-fields.ts';
import { formOf } from './answer-form.ts';
import { jsonIn } from './json-reply.ts';

const zod = z.object({
  jobs: z.array(z.object({ name: z.string(), file: z.string().meta({ format: 'repo-file' }).nullable() })).min(1),
  note: z.string().optional(),
  state: z.enum(['unknown', 'sure']),
});

test.each([
  ['Zod', zod],
  ['JSON Schema', z.toJSONSchema(zod)],
])('finds what is missing, empty or invented, by %s', async (_, schema) => {
  const jobs = [{ name: ' ', file: 'a.js', extra: 1 }, { name: 'b', file: 'made-up.js' }, { file: null }];
  const answer = { jobs, note: '', state: 'unknown' };
  const flaws = await formOf(schema).flawsOf(answer, ['a.js']);
  expect(flaws.map(({ path }) => path.join('.')).sort()).toEqual(['jobs.0.name', 'jobs.1.file', 'jobs.2.name']);
  expect(without(answer, flaws)).toEqual({ jobs: [{ file: 'a.js' }, { name: 'b' }, { file: null }], state: 'unknown' });
});

test.each([
  ['{"a": 1}', { a: 1 }],
  ['**Answer:** `{"a": 1}`', { a: 1 }],
  ['Sure! Here it is: {"a": 1}.', { a: 1 }],
  ['[info] started\r\n```json\r\n{\r\n  "a": [1]\r\n}\r\n```\r\nI hope that helps.', { a: [1] }],
  ['{"a": 1}\nNo, rather:\n{"a": 2}', { a: 2 }],
  ['{\n  "jobs": [\n    {"a": 1}\n', undefined],
  ['I do not know.', undefined],
  [`${'['.repeat(20_000)}${']'.repeat(20_000)}`, undefined],
])('reads the JSON of reply %#', (reply, value) => {
  expect(jsonIn(reply)).toEqual(value);
});

test('looks into the branch of a union, keeps the places of a tuple, and applies defaults', async () => {
  const file = z.string().meta({ format: 'repo-file' });
  const step = z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('run') }),
    z.object({ kind: z.literal('copy'), file }),
  ]);
  const form = formOf(
    z.object({ step, pair: z.tuple([z.string(), z.string()]), tags: z.array(z.string()).default([]) }),
  );
  const answer = { step: { kind: 'copy', file: 'made-up.js' }, pair: ['[masked KEY]', 'b'] };
  const flaws = await form.flawsOf(answer, []);
  expect(without(answer, flaws, { keepPlaces: form.hasTuples })).toEqual({ step: { kind: 'copy' }, pair: [null, 'b'] });
  expect(await form.output(answer)).toMatchObject({ tags: [] });
});
