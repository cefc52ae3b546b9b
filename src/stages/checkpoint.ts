import { stepRunner } from '../migration/run-steps.ts';
import type { Problem } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import { cellsOf, type Row } from '../model/row.ts';
import type { Draft } from './make-change.ts';
import type { Services } from './services.ts';
import { type SupervisedContext, supervisorFor } from './supervisor.ts';
import { verifierFor } from './verifier-for.ts';

/** A later step or a repair can undo what a step's validator saw, so the objectives are checked on the finished change. */
export async function checkObjectives(
  services: Services,
  row: Row,
  context: SupervisedContext,
  { head, baseTree, answers }: Draft,
  node: string,
): Promise<{ unmet?: Problem; findings: Finding[] }> {
  const { migration } = services;
  const { checkpoint = [], title = migration.name, steps } = migration;
  if (checkpoint.length === 0) return { findings: [] };
  const { baseline } = cellsOf(row, 'baseline');
  const lock = baseline.lock ? await context.board.attachment(baseline.lock) : undefined;
  const supervisor = supervisorFor(services, row, context, node);
  const task = [title, ...steps.map(({ name }) => `- ${name}`)].join('\n');
  const { failures, findings } = await verifierFor(services, row, context).withProject(
    head,
    { range: node },
    (project, checkout) =>
      stepRunner({ migration, row, checkout, project, node, lock, supervisor, answers }).checkpoint(checkpoint, {
        task,
        before: baseTree,
      }),
  );
  if (failures.length === 0) return { findings };
  const headline = `The change misses ${failures.length} of its ${checkpoint.length} objectives.`;
  return { findings, unmet: { code: 'objectives-unmet', message: [headline, ...failures].join('\n') } };
}
