import { expect, test } from 'vitest';
import { tripped } from './breaker.ts';
import { Tally } from './tally.ts';

const trips = (breaker, statuses, forgiven = []) =>
  tripped(
    { rollout: { breaker } },
    new Tally(statuses.split(' ').map((status, index) => ({ status, id: index + 1 }))),
    forgiven,
  );

test('it trips past a threshold, and not at it', () => {
  expect(trips({ maxFailures: 1 }, 'stuck merged')).toBeUndefined();
  expect(trips({ maxFailures: 1 }, 'stuck stuck')).toMatch(/Stuck rows: 2/);
  expect(trips({ maxReverts: 0 }, 'reverted')).toMatch(/Reverts: 1/);
});

test('a rate is of the rows that were tried, and needs five of them', () => {
  expect(trips({ maxFailureRate: 0.3 }, 'stuck stuck merged green queued queued')).toBeUndefined();
  expect(trips({ maxFailureRate: 0.3 }, 'stuck stuck merged verified open queued queued')).toMatch(/2 of 5/);
});

test('what a person has resumed past is not counted again', () => {
  expect(trips({ maxFailures: 1 }, 'stuck stuck stuck', ['failure 1', 'failure 2'])).toBeUndefined();
  expect(trips({ maxFailureRate: 0.9 }, 'merged stuck stuck stuck stuck stuck', ['success 1'])).toMatch(/5 of 5/);
});

test('a row that was forgiven and has moved on excuses no other', () => {
  expect(trips({ maxFailures: 1 }, 'queued stuck stuck', ['failure 1'])).toMatch(/Stuck rows: 2/);
});

test('an anomaly trips it, behind one that was forgiven too', () => {
  const tally = new Tally([1, 2].map((id) => ({ id, status: 'merged', health: 'anomaly' })));
  const after = (...forgiven) => tripped({ watch: {} }, tally, forgiven);
  expect(after('anomaly 1')).toMatch(/^Row 2 /);
  expect(after('anomaly 1', 'anomaly 2')).toBeUndefined();
});
