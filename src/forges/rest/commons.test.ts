import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { boardsOn } from '../../board/fixture.ts';
import { writeOnce } from '../common/write-once.ts';
import { Pacer } from './pacer.ts';

const newBoard = boardsOn('postgres');

/** What two machines would give a forge: one board, and a cache each. */
async function machines() {
  const { commons } = (await newBoard()).board;
  const dir = await mkdtemp(join(tmpdir(), 'drover-commons-'));
  onTestFinished(() => rm(dir, { recursive: true }));
  return ['a', 'b'].map((name) => ({
    commons,
    cacheDir: join(dir, name),
    name: 'The forge',
    baseUrl: 'https://forge.example',
  }));
}

test("machines share an hour's writes, even when they ask at once", async () => {
  const pacers = (await machines()).map((machine) => new Pacer({ ...machine, pace: { writesPerHour: 5 } }));
  const tries = await Promise.allSettled(
    [...pacers, ...pacers, ...pacers, ...pacers].map((pacer) => pacer.admit(true)),
  );
  expect(tries.filter(({ status }) => status === 'fulfilled')).toHaveLength(5);
});

test('a pause that one machine is asked for holds the other', async () => {
  const [first, second] = (await machines()).map((machine) => new Pacer(machine));
  await first.pause(60_000);
  await expect(second.admit(false)).rejects.toThrow('asks for a pause');
});

test("one machine waits for the effect of another's unanswered write", async () => {
  const [first, second] = await machines();
  let pulls = 0;
  const look = async () => pulls || undefined;
  const slow = async () => {
    setTimeout(() => pulls++, 300);
    throw new Error('The connection was cut.');
  };
  await expect(writeOnce(first, { key: 'pull', look, write: slow })).rejects.toThrow('cut');
  expect(await writeOnce(second, { key: 'pull', look, write: async () => (pulls += 100) })).toBe(1);
});
