import { join } from 'node:path';
import fc from 'fast-check';
import { CAPS } from '../../src/board/ledger.ts';
import { openBoard } from '../../src/board/open-board.ts';
import { openSqlite } from '../../src/board/sqlite.ts';

export const LARGE = 'node-upgrade-24';

const DAY_MS = 24 * 3600_000;
const DAYS = 9;
const AREAS = 'billing search checkout ledger identity catalog shipping media alerts pricing orders fraud'.split(' ');
const PARTS = 'api worker gateway web sync export admin events cache sdk'.split(' ');
const TEAMS = 'payments platform growth storefront data security'.split(' ');
const WAY = ['queued', 'baselined', 'verified', 'open', 'green', 'merged'];
const STAGES = ['run', 'baseline', 'migrate', 'propose', 'checks', 'merge'];
const SHARES = {
  merged: 56,
  skipped: 6,
  closed: 1,
  review: 5,
  stuck: 6,
  green: 2,
  open: 8,
  verified: 3,
  baselined: 2,
  queued: 11,
};
const STATUSES = Object.entries(SHARES).flatMap(([status, share]) => Array(share).fill(status));
const CAUSES = [
  'openssl-3',
  'openssl-3',
  'openssl-3',
  'native-addon',
  'native-addon',
  'require-esm',
  'read-only-globals',
];

function reasonFor(status: string, id: number, cause: string) {
  if (status === 'skipped') return { code: 'no-change', message: 'No pin holds the repository below Node 24.' };
  if (status === 'closed') return { code: 'closed-by-person', message: 'Somebody closed the pull request.' };
  if (status === 'review') {
    return { code: 'risk-too-high', message: 'Risk 3 is above the limit of 2.', resumeAt: 'green', question: `q${id}` };
  }
  const message = `After the change, on Node 24, the test gate has ${(id % 7) + 2} regressed tests.`;
  return status === 'stuck' ? { code: 'regression', message, signature: cause, resumeAt: 'queued' } : undefined;
}

/** A made-up rollout in its ninth day, written straight into the tables. Teams and rare causes grow with its size. */
export async function largeBoard(home: string, size: number, migration = LARGE): Promise<void> {
  const board = await openBoard({ home, version: '0.0.0', create: true });
  await board.register({ name: migration, source: { recipe: 'node-upgrade', options: { to: '24' } }, hash: '' });
  await board.setRecord(migration, CAPS, { row: {}, migration: { maxUsd: Math.ceil(size / 500) * 50 } });
  const earlier = (await board.ids()).length;
  await board.close();

  const dice = fc.sample(fc.noBias(fc.nat(9999)), { seed: 6, numRuns: 10_007 });
  let thrown = 0;
  const random = () => (dice[thrown++ % dice.length] ?? 0) / 10_000;
  const oneOf = <Item>(items: Item[]) => items[Math.floor(random() * items.length)] as Item;
  const start = Date.now() - DAYS * DAY_MS;
  const db = openSqlite(join(home, 'board.db'));
  await db.transaction().execute(async (transaction) => {
    for (let index = 0; index < size; index++) {
      const id = earlier + index + 1;
      const name = `${AREAS[index % AREAS.length]}-${PARTS[Math.floor(index / AREAS.length) % PARTS.length]}`;
      const round = Math.floor(index / (AREAS.length * PARTS.length));
      const page = `https://git.example.com/acme/${name}${round > 0 ? `-${round + 1}` : ''}`;
      const status = oneOf(STATUSES);
      const steps = WAY.includes(status)
        ? WAY.slice(0, WAY.indexOf(status) + 1)
        : [...WAY.slice(0, status === 'review' ? 5 : 2), status];
      const addedAt = start + (random() < 0.85 ? 0 : 3 * DAY_MS);
      const movedAt = addedAt + (Date.now() - addedAt) * random() ** 0.8;
      const reason = reasonFor(
        status,
        id,
        random() < 0.1 ? `TypeError in module ${index % Math.ceil(size / 250)}` : oneOf(CAUSES),
      );
      const team = `@acme/${oneOf(TEAMS)}${size > 1000 ? `-${index % Math.ceil(size / 500)}` : ''}`;
      const cells = {
        owners: steps.length > 2 ? [team] : undefined,
        risk: steps.includes('verified')
          ? status === 'review'
            ? oneOf([3, 3, 3, 4, 4, 5])
            : oneOf([1, 1, 1, 2, 2, 3])
          : undefined,
        pr: steps.includes('open')
          ? { number: 100 + (id % 900), address: `${page}/pull/${100 + (id % 900)}`, published: 'c' }
          : undefined,
        costUsd: steps.length > 2 && random() < 0.2 ? Math.round(random() * 90) / 100 : undefined,
      };
      const [target, updated_at] = [`${page}.git`, new Date(movedAt).toISOString()];
      const record = {
        id,
        migration,
        target,
        status,
        updated_at,
        key: '',
        kind: 'change',
        origin: target,
        waits: '{}',
      };
      await transaction
        .insertInto('rows')
        .values({ ...record, priority: 25, revision: 0, reason: reason ? JSON.stringify(reason) : null })
        .execute();
      for (const [cell, value] of Object.entries(cells).filter(([, given]) => given !== undefined)) {
        await transaction
          .insertInto('cells')
          .values({ row_id: id, name: cell, value: JSON.stringify(value), set_by_person: 0 })
          .execute();
      }
      const events = steps.map((to, step) => ({
        ...{
          row_id: id,
          action: step === 0 ? 'add' : 'write',
          at: step === 0 ? new Date(addedAt).toISOString() : updated_at,
        },
        actor: to === 'green' && cells.risk === 3 && status === 'merged' ? 'person:pat' : (STAGES[step] ?? 'merge'),
        detail: JSON.stringify({ from: steps[step - 1], to }),
      }));
      await transaction.insertInto('events').values(events).execute();
    }
  });
  await db.destroy();
}
