import { hash } from 'node:crypto';
import { findOwnersOfEach, OWNER_FILES } from '../integrations/owners/index.ts';
import { type Probe, type Reading, readProbe } from '../integrations/probes/index.ts';
import { gateSettingsOf } from '../migration/gates.ts';
import { repoFiles } from '../migration/repo-files.ts';
import type { RepoReader } from '../migration/steps.ts';
import { OUTLOOKS, type Outlook, outlooksIn, type PlacedRow } from '../model/plan.ts';
import type { Cells, Row } from '../model/row.ts';
import type { Stage, StageContext } from '../model/stage.ts';
import { type ScanOptions, scanOptionsSchema } from '../scan/options.ts';
import type { ScanReport } from '../scan/report.ts';
import { adviserFor } from './adviser.ts';
import { namesOf } from './owners.ts';
import { pauseOf } from './rollout/breaker.ts';
import type { Services } from './services.ts';

/** What a stage needs to lay out other rows. */
export interface Planning {
  pollMs: number;
  /** All of the migration's, with all but their largest cells. */
  rows(): Promise<Row[]>;
  /** Those of one target, with their cells. */
  rowsOf(target: string): Promise<Row[]>;
  /** Differs once any of them has been written to. */
  revision(): Promise<number>;
  /** The default branch as it is now. */
  head(target: string): Promise<Cells['base'] | undefined>;
  read<Result>(target: string, base: Cells['base'], use: (repo: RepoReader) => Promise<Result>): Promise<Result>;
  /** The owners of each set of files. */
  ownersOf(repo: RepoReader, sets: readonly (readonly string[])[]): Promise<string[][]>;
  /** Tries the updates of a commit's dependencies. */
  scan(target: string, base: Cells['base'], options: ScanOptions): Promise<ScanReport>;
  place(rows: readonly PlacedRow[]): Promise<void>;
  /** For the summary, the web app and chat. */
  show(outlook: Outlook): Promise<void>;
  isPaused(): Promise<boolean>;
  /** `since` is when the change that is watched began to reach people. */
  probe(probe: Probe, since: { at: Date; commit: string }): Promise<Reading>;
}

const MAX_CELL_LENGTH = 256 * 1024;
const PLANNING = Symbol.for('drover.planning');

export function planningOf(context: StageContext): Planning {
  const planning = (context as { [PLANNING]?: Planning })[PLANNING];
  if (!planning) throw new Error("This works only in a migration's own stages, with the context that they get.");
  return planning;
}

export function withPlanning(services: Services, stages: readonly Stage[]): Stage[] {
  const owners = new Map<string, string[]>();
  return stages.map((stage) => ({
    ...stage,
    run: (row, context) =>
      stage.run(row, { ...context, ...{ [PLANNING]: planningFor(services, { stage, row, context, owners }) } }),
  }));
}

interface Turn {
  stage: Stage;
  row: Row;
  context: StageContext;
  /** Those found so far, as tens of thousands of files meet hundreds of rules. */
  owners: Map<string, string[]>;
}

function planningFor(services: Services, { stage, row, context, owners }: Turn): Planning {
  const { board, lookout, workspace, hosts, migration, env, pollMs } = services;
  const { signal } = context;
  const scope = { migration: row.migration };
  const standIn = (target: string): Row => ({ ...scope, target, id: 0, key: '', kind: 'change', status: 'queued' });
  return {
    pollMs,
    rows: async () => (await board.rows(await board.ids(scope), MAX_CELL_LENGTH)).map((stored) => stored.row),
    rowsOf: async (target) =>
      (await board.rows(await board.ids({ ...scope, origins: [target] }), MAX_CELL_LENGTH)).map((stored) => stored.row),
    revision: () => board.revisionOf(scope),
    head: async (target) => (await lookout.lookAfresh(standIn(target), signal)).base,
    async read(target, base, use) {
      const mirror = workspace.mirror(target, signal);
      await mirror.fetch(base.commit);
      return workspace.withCheckout({ mirror, signal, ...base }, (checkout) =>
        use(repoFiles(checkout, standIn(target))),
      );
    },
    async scan(target, base, options) {
      const request = { mirror: workspace.mirror(target, signal), signal, ...base };
      // Rows already run side by side.
      const tools = {
        ...services,
        concurrency: 2,
        gates: gateSettingsOf(migration),
        secrets: services.crew.secrets,
        note: () => {},
      };
      const { scan } = await import('../scan/scan.ts');
      return scan(request, scanOptionsSchema.parse(options), { ...tools, adviser: adviserFor(services, row, request) });
    },
    async ownersOf(repo, sets) {
      const { target } = repo.row;
      const texts = new Map<string, string>();
      for (const path of OWNER_FILES.filter((each) => repo.files.includes(each))) {
        texts.set(path, new TextDecoder().decode(await repo.readBytes(path)));
      }
      const rules = hash('sha1', JSON.stringify([target, ...texts]));
      const keyOf = (files: readonly string[]): string => [rules, ...files].join('\0');
      const unknown = sets.filter((files) => !owners.has(keyOf(files)));
      const query = {
        ...{ mapping: migration.owners, forge: hosts.of(target)?.forge.kind },
        ...{
          read: async (path: string) => texts.get(path),
          names: [...Object.values(namesOf(services, repo.row)), target],
        },
      };
      const found = await findOwnersOfEach(query, unknown);
      for (const [index, files] of unknown.entries()) owners.set(keyOf(files), found[index] ?? []);
      return sets.map((files) => owners.get(keyOf(files)) ?? []);
    },
    place: async (rows) => board.place({ ...scope, rows, actor: stage.name, origin: (await board.row(row.id)).origin }),
    async show(outlook) {
      const others = outlooksIn(await context.board.record(OUTLOOKS)).filter(({ target }) => target !== outlook.target);
      await context.board.setRecord(
        OUTLOOKS,
        [...others, outlook].sort((a, b) => a.target.localeCompare(b.target)),
      );
    },
    isPaused: async () => (await pauseOf(services, context.board)) !== undefined,
    async probe(probe, { at, commit }) {
      const reading = await readProbe(probe, { ...namesOf(services, row), commit, env, signal, mergedAt: at });
      return { ...reading, detail: services.crew.secrets.mask(reading.detail) };
    },
  };
}
