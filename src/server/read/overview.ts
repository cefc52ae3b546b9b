import { CAPS, type Caps } from '../../board/ledger.ts';
import { DroverError } from '../../model/errors.ts';
import { OUTLOOKS, outlooksIn } from '../../model/plan.ts';
import { repositoryName, STATUSES } from '../../model/row.ts';
import { storedPause } from '../../stages/rollout/breaker.ts';
import { pauseEventsOf } from '../../stages/rollout/pausing.ts';
import { burnUp, forecast } from '../catalogue/burn-up.ts';
import type { Tally } from '../catalogue/tally.ts';
import type { Desk } from '../context.ts';
import type { Migration, Overview, Plan } from '../shapes/overview.ts';
import { summariesOf } from './summaries.ts';

const MAX_CAUSES = 20;
const MAX_NAMES = 200;
const EXAMPLES = 3;
const UNDER_WAY = ['queued', 'baselined', 'verified', 'open', 'green'] as const;

function totalsOf({ statuses, addedAt, microUsd }: Tally): Pick<Migration, 'total' | 'statuses' | 'spentUsd'> {
  const counts = Object.fromEntries(STATUSES.map((status) => [status, statuses.get(status) ?? 0]));
  return { total: addedAt.items.length, statuses: counts as Migration['statuses'], spentUsd: microUsd / 1e6 };
}

export async function migrationsOf({ board, catalogue }: Desk): Promise<Migration[]> {
  await catalogue.refresh();
  const { loops } = await board.activity();
  const migrations: Migration[] = [];
  for (const name of await board.migrations()) {
    const caps = (await board.record(name, CAPS)) as Caps | undefined;
    migrations.push({
      ...{ name, running: loops.includes(name), budgetUsd: caps?.migration.maxUsd ?? null },
      ...totalsOf(catalogue.tally(name)),
      paused: (await storedPause(board.records(name))) ?? null,
      pauses: await pauseEventsOf(board, name),
    });
  }
  return migrations;
}

export async function migrationNamed(desk: Desk, name: string): Promise<Migration> {
  const found = (await migrationsOf(desk)).find((migration) => migration.name === name);
  if (!found) throw new DroverError('unknown-migration', `The board has no migration ${name}.`);
  return found;
}

/** Of one migration, or of the whole board. */
export async function overviewOf(desk: Desk, name: string | undefined): Promise<Overview> {
  const migrations = name === undefined ? await migrationsOf(desk) : [await migrationNamed(desk, name)];
  const tally = desk.catalogue.tally(name);
  const budgets = migrations.flatMap(({ budgetUsd }) => budgetUsd ?? []);
  const capped = budgets.length > 0 && budgets.length === migrations.length;
  const groups = [...tally.causes]
    .sort(([first, a], [second, b]) => b.size - a.size || (first < second ? -1 : 1))
    .slice(0, MAX_CAUSES)
    .map(([cause, ids]) => ({ cause, count: ids.size, ids: firstOf(ids, EXAMPLES) }));
  const figures = {
    ...totalsOf(tally),
    budgetUsd: capped ? budgets.reduce((sum, usd) => sum + usd) : null,
    finished: tally.finishedAt.items.length,
    unaided: tally.unaided,
    risks: [0, 1, 2, 3, 4, 5].map((risk) => tally.risks.get(risk) ?? 0),
    burnUp: burnUp(tally, Date.now()),
    forecast: migrations.some(canMove) ? forecast(tally, Date.now()) : null,
    owners: commonest(tally.owners),
    cells: commonest(tally.cells),
  };
  const examples = await summariesOf(
    desk,
    groups.flatMap(({ ids }) => ids),
  );
  const causes = groups.map(({ ids, ...group }) => ({
    ...group,
    examples: examples.filter(({ id }) => ids.includes(id)),
  }));
  return { ...figures, causes, plans: (await Promise.all(migrations.map((each) => plansOf(desk, each.name)))).flat() };
}

async function plansOf({ board, secrets: { mask } }: Desk, migration: string): Promise<Plan[]> {
  return outlooksIn(await board.record(migration, OUTLOOKS)).map(
    ({ target, moved, layers, blockers, blockerCount, warning }) => ({
      ...{
        migration,
        moved,
        layers,
        blockerCount,
        name: repositoryName(target),
        warning: warning ? mask(warning) : null,
      },
      blockers: blockers.map(({ what, row = null, ...rest }) => ({ ...rest, row, what: mask(what) })),
    }),
  );
}

/** Where every row waits for a person, or for one that does, no pace says when they will come. */
function canMove({ paused, statuses }: Migration): boolean {
  return !paused && UNDER_WAY.some((status) => statuses[status] > 0);
}

function firstOf(ids: Iterable<number>, count: number): number[] {
  const first: number[] = [];
  for (const id of ids) if (first.push(id) === count) break;
  return first;
}

function commonest(counts: ReadonlyMap<string, number>): string[] {
  const names = [...counts].sort(([, a], [, b]) => b - a).map(([name]) => name);
  return names.slice(0, MAX_NAMES).sort();
}
