import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Tally } from './tally.ts';

const rows = fc.record({
  id: fc.integer({ min: 1, max: 12 }),
  status: fc.constantFrom('queued', 'open', 'merged'),
  wave: fc.constantFrom(undefined, 1, 'last'),
});

test('whatever rows go through, a tally says what a pass over their last states would', () => {
  const agrees = fc.property(fc.array(rows, { maxLength: 60, size: 'max' }), (updates) => {
    const tally = new Tally(updates);
    const last = [...new Map(updates.map((row) => [row.id, row])).values()].sort((a, b) => a.id - b.id);
    const isAsked = ({ status, wave }) => status !== 'queued' && wave !== undefined;
    const ids = last.filter(isAsked).map(({ id }) => id);
    expect(tally.count(isAsked)).toBe(ids.length);
    expect(tally.count(isAsked, { before: 7 })).toBe(ids.filter((id) => id < 7).length);
    expect(tally.first(3, isAsked)).toEqual(ids.slice(0, 3));
    expect(new Set(tally.standings().map(({ status }) => status))).toEqual(new Set(last.map(({ status }) => status)));
  });
  fc.assert(agrees, { seed: 11 });
});
