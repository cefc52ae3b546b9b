import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import type { Database } from '../../src/board/tables.ts';
import type { Call, Fate } from '../support/forges/faulty-proxy.ts';
import type { TestGitea } from '../support/forges/gitea.ts';
import type { Postgres } from '../support/postgres.ts';
import { type TestWorker, until } from '../support/workers.ts';
import type { Crew } from './crew.ts';

interface Targets {
  db: Database;
  crew: Crew;
  gitea: TestGitea;
  postgres: Postgres;
  /** How many writes of one sort pass between two faults. */
  spacing: number;
  /** Some of `EVERY_FAULT`. */
  planned: readonly string[];
}

type Fault = 'kill' | 'freeze' | 'postgres' | 'gitea';

/** Each fault strikes while a write is on its way to the forge, which is when it can double or lose something. */
const PLAN: Record<string, { path: RegExp; faults: Fault[] }> = {
  push: { path: /\/([^/]+)\.git\/git-receive-pack$/, faults: ['kill', 'freeze', 'postgres', 'gitea'] },
  open: { path: /\/([^/]+)\/pulls$/, faults: ['freeze', 'kill', 'postgres', 'gitea'] },
  merge: { path: /\/([^/]+)\/pulls\/\d+\/merge$/, faults: ['freeze', 'kill', 'gitea', 'postgres'] },
};
/** The plan starts again after so many steps. */
const ROUND = 14;

export const EVERY_FAULT = Object.entries(PLAN).flatMap(([write, { faults }]) =>
  faults.map((each) => `${each} at ${write}`),
);

export function faultsOn({ db, crew, gitea, postgres, spacing, planned }: Targets) {
  /** Those that are known to have met a row under way. */
  const struck: Record<string, number> = {};
  const writes = new Map(Object.keys(PLAN).map((write) => [write, { seen: 0, due: [] as Fault[] }]));
  /** The repositories whose last merge Gitea did not live to answer. */
  const unanswered = new Set<string>();
  const underWay = new Set<Promise<void>>();
  const failures: unknown[] = [];
  /** A worker or a server suffers one fault at a time. */
  const suffering = new Set<unknown>();

  const leaseOn = (repository: string) =>
    db
      .selectFrom('leases')
      .innerJoin('rows', (join) => join.on(sql<boolean>`leases.name = 'row:' || rows.id`))
      .select(['holder', 'token'])
      .where('target', 'like', `%/${repository}.git`)
      .executeTakeFirst();

  const FAULTS: Record<Fault, (worker: TestWorker, isHeld: () => Promise<boolean>) => Promise<boolean>> = {
    kill: (worker) => crew.replace(worker).then(() => true),
    async freeze(worker, isHeld) {
      worker.signal('SIGSTOP');
      // Were it gone by now, the stage would have ended before the signal came.
      const wasHeld = await sleep(200).then(isHeld);
      await until(async () => !(await isHeld()));
      // It wakes while another is at the same row.
      worker.signal('SIGCONT');
      return wasHeld;
    },
    postgres: () => postgres.restart(1000).then(() => true),
    gitea: () => gitea.restart().then(() => true),
  };

  /** `false` when it missed. */
  async function strike(fault: Fault, repository: string): Promise<boolean> {
    if (suffering.has('postgres')) return false;
    const lease = await leaseOn(repository);
    const worker = [...crew.living].find(({ pid }) => lease?.holder.startsWith(`${pid}@`));
    const victim = fault === 'kill' || fault === 'freeze' ? worker : fault;
    if (!worker || suffering.has(victim)) return false;
    suffering.add(victim);
    const isHeld = async () => (await leaseOn(repository))?.token === lease?.token;
    return FAULTS[fault](worker, isHeld).finally(() => suffering.delete(victim));
  }

  function fateOf({ method, path }: Call): Fate {
    const gateway = { status: 502 };
    for (const [write, state] of method === 'POST' ? writes : []) {
      const repository = PLAN[write].path.exec(path)?.[1];
      if (!repository) continue;
      if (write === 'merge') unanswered.add(repository);
      const after = write === 'merge' ? () => void unanswered.delete(repository) : undefined;
      const step = (state.seen++ / spacing) % ROUND;
      const faults = PLAN[write].faults.filter((each) => planned.includes(`${each} at ${write}`));
      state.due.push(...faults.filter((_, index) => index === step));
      const fault = state.due.shift();
      if (!fault) return { ...gateway, after };
      const before = (): void => {
        const task: Promise<void> = strike(fault, repository)
          .then((hit) => {
            if (hit) struck[`${fault} at ${write}`] = (struck[`${fault} at ${write}`] ?? 0) + 1;
            else state.due.push(fault);
          })
          .catch((error: unknown) => void failures.push(error))
          .finally(() => underWay.delete(task));
        underWay.add(task);
      };
      return { ...gateway, before, after };
    }
    return gateway;
  }

  return { struck, unanswered, failures, fateOf, over: () => Promise.all(underWay) };
}
