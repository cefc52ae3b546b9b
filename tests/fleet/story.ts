import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import pLimit from 'p-limit';
import { expect, onTestFailed, onTestFinished } from 'vitest';
import { Board } from '../../src/board/board.ts';
import { openDatabase } from '../../src/board/open-board.ts';
import type { Row } from '../../src/model/row.ts';
import { migration, RENAME_BOTH } from '../support/fleet.ts';
import { faultyProxy } from '../support/forges/faulty-proxy.ts';
import { startGitea } from '../support/forges/gitea.ts';
import { startPostgres } from '../support/postgres.ts';
import { test } from '../support/story.ts';
import { audit } from './audit.ts';
import { startCrew } from './crew.ts';
import { faultsOn } from './faults.ts';
import { type Member, newMember, standingOf } from './member.ts';

const SEED = Number(process.env.DROVER_TEST_SEED ?? 11);
const AT_ONCE = 4;
const REPORT_MS = 60_000;

interface Fleet {
  /** One for each repository. */
  kinds: string[];
  /** The faults, each of which must strike. */
  planned: readonly string[];
  leaseSeconds: number;
}

export function fleetStory({ kinds, planned, leaseSeconds }: Fleet): void {
  const size = kinds.length;
  const [shuffled] = fc.sample(fc.shuffledSubarray(kinds, { minLength: size }), { seed: SEED, numRuns: 1 });
  const pollSeconds = Math.max(size / 2, 10);
  const title = `${size} repositories go through four workers while everything fails (seed ${SEED})`;

  test(title, { timeout: 600_000 + size * 20_000 }, async ({ user }) => {
    const began = Date.now();
    const say = (text: string) => process.stderr.write(`${Math.round((Date.now() - began) / 1000)} s: ${text}\n`);
    const proxy = await faultyProxy();
    onTestFinished(proxy.close);
    const [gitea, postgres] = await Promise.all([startGitea({ rootUrl: proxy.url }), startPostgres()]);
    onTestFinished(() => Promise.all([gitea.stop(), postgres.stop()]).then(() => {}));
    proxy.target = gitea.url;
    const url = await postgres.newDatabase();
    Object.assign(user.env, gitea.env, { DROVER_DATABASE_URL: url, DROVER_LEASE_SECONDS: String(leaseSeconds) });
    await user.write({ 'm.ts': migration('ci: { settleSeconds: 0, patienceMinutes: 120 }', RENAME_BOTH) });
    const { db } = await openDatabase({ home: user.dir, version: '0.0.0', create: false, postgres: { url } });
    const board = new Board(db);
    onTestFinished(() => board.close());

    const org = await gitea.organisation();
    const members = await pLimit(AT_ONCE).map(shuffled, (kind, index) =>
      newMember({ user, gitea, org, hasten: (row) => board.hasten([row]) }, kind, index),
    );
    say('the repositories are made');
    const crew = await startCrew(user);
    const faults = faultsOn({ db, crew, gitea, postgres, planned, spacing: Math.ceil(Math.sqrt(size) / 3) });
    onTestFinished(async () => {
      for (const worker of crew.living) worker.signal('SIGKILL');
    });
    onTestFailed(() => {
      for (const { output } of crew.all) say(output().slice(-1500));
    });
    proxy.fateOf = faults.fateOf;
    const flags = ['--auto-merge', '--watch', '--poll', String(pollSeconds), '--detach'];
    expect(await user.drover('run', 'm.ts', `gitea:${org.name}/*`, ...flags)).toMatchObject({ exitCode: 0 });
    say('the rows are on the board');

    const byTarget = new Map(members.map((member) => [member.repo.url, member]));
    const look = async (): Promise<[Row, Member][]> =>
      (await board.list()).map(({ row }) => [row, byTarget.get(row.target) as Member]);
    const patienceMs = 120_000 + 2000 * pollSeconds;
    const attend = pLimit(AT_ONCE);
    const visits = new Map<Member, Promise<void>>();
    let [fewest, gainedAt, reportedAt] = [Infinity, Date.now(), Date.now()];
    for (; fewest > 0 && faults.failures.length === 0 && Date.now() - gainedAt < patienceMs; await sleep(200 + size)) {
      const moving = (await look()).filter(([row, member]) => !member.isAtRest(row));
      if (moving.length < fewest) [fewest, gainedAt] = [moving.length, Date.now()];
      for (const [row, member] of moving.filter(([, each]) => !visits.has(each))) {
        const visit = attend(() => member.attend(row));
        visits.set(
          member,
          visit.catch((error) => void faults.failures.push(error)).finally(() => visits.delete(member)),
        );
      }
      if (Date.now() - reportedAt < REPORT_MS) continue;
      reportedAt = Date.now();
      say(`${size - moving.length} at rest, ${JSON.stringify(faults.struck)}`);
    }
    await Promise.all([faults.over(), ...visits.values()]);
    expect(faults.failures).toEqual([]);
    // A row that only seems at rest gets another look at the forge, on which it could still merge.
    const unseen = new Set(await board.ids());
    await board.hasten([...unseen]);
    for (const deadline = Date.now() + patienceMs; unseen.size > 0 && Date.now() < deadline; await sleep(200))
      for (const id of unseen) if (!(await board.hasWork(id))) unseen.delete(id);
    const exits = await crew.drain();
    say(`the workers have ended, ${JSON.stringify(faults.struck)}`);

    const rows = await look();
    expect(rows.map(([{ target }]) => target).sort()).toEqual([...byTarget.keys()].sort());
    await pLimit(AT_ONCE).map(rows, ([{ id }, member]) => audit(board, id, member, faults.unanswered.has(member.name)));
    for (const [row, member] of rows.filter(([row, member]) => !member.isAtRest(row)).slice(0, 5))
      say(`${member.name}: ${JSON.stringify([row, await board.events(row.id)], null, 1)}`);
    expect.soft([...unseen]).toEqual([]);
    expect.soft(Object.keys(faults.struck).sort()).toEqual(planned.toSorted());
    expect.soft(exits).toEqual([0, 0, 0, 0]);
    expect.soft(await board.activity()).toMatchObject({ rows: [] });
    const tally: Record<string, number> = {};
    for (const [row] of rows) tally[standingOf(row)] = (tally[standingOf(row)] ?? 0) + 1;
    const count = (part: (member: Member) => number) => members.reduce((sum, member) => sum + part(member), 0);
    const commands = count(({ did }) => did.commands.length);
    const commits = count(({ did }) => Object.keys(did.onMain).length + Object.keys(did.onBranch).length);
    say(JSON.stringify({ ...tally, commands, commits, mergesCutOff: faults.unanswered.size }));
  });
}
