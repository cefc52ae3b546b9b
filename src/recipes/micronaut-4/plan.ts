import { defineStage, done, later, type Row, type Stage, type StageContext } from 'drover';
import { awaiting, type Outcome, planningOf, STATUSES } from 'drover/toolkit';
import { BRIEF, cellsFor, prepares, SCOPE } from './brief.ts';
import type { Micronaut4Options } from './options.ts';
import { placement } from './placement.ts';
import { CLEAN_UP, MODULE, type Survey, surveyOf } from './survey.ts';

const DEFAULT_AT_ONCE = 20;
const LEASE_WAIT_MS = 250;

export function planStages(options: Micronaut4Options): Stage[] {
  /** Hundreds of rows ask about one commit, so the last of each target is kept. */
  const surveys = new Map<string, { commit: string; survey: Promise<Survey> }>();
  /** A row that is only looked at again frees no other. */
  const statuses = new Map<number, string>();

  async function surveyFor({ target }: Row, context: StageContext<never>): Promise<Survey | undefined> {
    const planning = planningOf(context);
    const base = await planning.head(target);
    if (!base) return undefined;
    const known = surveys.get(target);
    if (known?.commit === base.commit) return known.survey;
    const survey = planning.read(target, base, (repo) => surveyOf(repo, options));
    surveys.set(target, { commit: base.commit, survey });
    survey.catch(() => surveys.delete(target));
    return survey;
  }

  /** Gives what to wait for, where another stage is at it. */
  async function place(row: Row, context: StageContext<never>): Promise<Outcome<never> | undefined> {
    if (!(await context.board.lease(`plan:${row.migration}:${row.target}`))) return later(LEASE_WAIT_MS, '');
    const planning = planningOf(context);
    // The rows are read first, so that the commit holds every merge that they tell of.
    const rows = await planning.rowsOf(row.target);
    const [first, survey] = [rows.find(prepares), await surveyFor(row, context)];
    if (first && survey) await planning.place(placement(first, rows, survey, options.atOnce ?? DEFAULT_AT_ONCE));
    for (const { id, status } of rows) statuses.set(id, status);
    return undefined;
  }

  return [
    defineStage({
      name: 'brief',
      picks: { status: 'queued', kind: ['change', MODULE, CLEAN_UP] },
      writes: [BRIEF, SCOPE],
      async run(row, context) {
        const survey = await surveyFor(row, context);
        const cells = Object.entries(survey ? cellsFor(row, survey, options) : {});
        return done(
          Object.fromEntries(cells.filter(([name, value]) => JSON.stringify(row[name]) !== JSON.stringify(value))),
        );
      },
    }),
    defineStage({
      name: 'plan',
      picks: { status: STATUSES, key: '', [BRIEF]: false },
      writes: [],
      run: async (row, context) => (await place(row, context)) ?? awaiting('turn', planningOf(context).pollMs, ''),
    }),
    defineStage({
      name: 'replan',
      picks: { status: ['merged', 'stuck', 'skipped', 'closed'], kind: MODULE },
      writes: [],
      run: async (row, context) => (statuses.get(row.id) !== row.status && (await place(row, context))) || done(),
    }),
  ];
}
