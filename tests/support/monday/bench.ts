import { beforeAll, expect, onTestFinished } from 'vitest';
import { type Bench, boardsOn, changeAt, MIGRATION } from '../../../src/board/fixture.ts';
import { MondayMirror } from '../../../src/fleet/monday/mirror.ts';
import type { MondaySettings } from '../../../src/integrations/monday/settings.ts';
import type { Migration } from '../../../src/migration/definition.ts';
import type { Patch } from '../../../src/model/row.ts';
import { type Account, BOARD } from './account.ts';
import { mondaySchema } from './schema.ts';
import { type Monday, startMonday } from './server.ts';

export const STATUS = 'Drover status';
export const SAYS = 'Drover says';
export const { signal } = new AbortController();

interface MirrorBench extends Bench {
  monday: Monday;
  account: Account;
  notes: string[];
  /** As a new process would have it. */
  open(more?: Partial<Pick<Migration, 'name' | 'stages'>>, env?: NodeJS.ProcessEnv): MondayMirror;
  /** One pass of the same mirror. Gives the names of its calls. */
  pass(): Promise<string[]>;
  /** Adds a row that waits for approval of commit `c1`. */
  asking(name: string): Promise<number>;
  /** What people did to the row. */
  acts(id: number): Promise<string[]>;
}

export const askAbout = (head: string): Patch => ({
  ...{ status: 'review', change: changeAt(head), risk: 3 },
  reason: {
    code: 'risk-too-high',
    message: 'Risk 3 is above the limit.',
    resumeAt: 'green',
    question: `merge-${head}`,
  },
});

/** What it returns gives a test a SQLite board and a stand-in of its own, and fails it for any invalid request. */
export function mirrorBenches(): (settings?: Partial<MondaySettings>) => Promise<MirrorBench> {
  const newBoard = boardsOn('sqlite');
  let schema: Awaited<ReturnType<typeof mondaySchema>>;
  beforeAll(async () => {
    schema = await mondaySchema();
  });
  return async (settings) => {
    const [bench, monday] = [await newBoard(), await startMonday(schema)];
    onTestFinished(() => {
      monday.close();
      expect(monday.invalid).toEqual([]);
    });
    const { board } = bench;
    const notes: string[] = [];
    const open: MirrorBench['open'] = (more, env) =>
      new MondayMirror({
        ...{ board, env: { ...monday.env, ...env }, note: (text) => notes.push(text) },
        migration: { name: MIGRATION, monday: { board: BOARD, ...settings }, ...more },
      });
    const mirror = open();
    return {
      ...{ ...bench, monday, notes, open, account: monday.account },
      async pass() {
        const { length } = monday.calls;
        await mirror.turn('last', signal);
        return monday.calls.slice(length).map(({ name }) => name);
      },
      async asking(name) {
        const id = await bench.add(`/repos/${name}`);
        await bench.write(id, askAbout('c1'));
        return id;
      },
      async acts(id) {
        const events = (await board.events(id)).filter(({ actor }) => actor.startsWith('person:'));
        return events.map(({ actor, action }) => `${actor.slice('person:'.length)}: ${action}`);
      },
    };
  };
}
