import { verdictOn } from '../migration/judge.ts';
import type { Supervisor } from '../migration/supervisor.ts';
import { DroverError, type Problem } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import type { ModelWork } from '../model/model-work.ts';
import type { Row } from '../model/row.ts';
import { repairTask } from '../repair/brief.ts';
import type { KnownFix, Tried } from '../repair/ladder.ts';
import { regressionsIn } from '../repair/regressions.ts';
import { whyNotSlight } from '../verify/slight-edit.ts';
import { checkObjectives } from './checkpoint.ts';
import { fixOf, withFix } from './make-change.ts';
import type { Services } from './services.ts';
import type { SupervisedContext } from './supervisor.ts';
import { type JudgedDraft, measure } from './workbench.ts';

interface Edit extends Omit<KnownFix, 'patch'> {
  start: JudgedDraft;
  tree: string;
  /** Called once the edit is vetted, and before anything that can be interrupted. */
  keep?(patch: string): Promise<void>;
}

const CRITERION =
  'The diff mends the cause of this failure, for every input and not only those of the tests. It hides no error, and does nothing else.';

/** The same checks and gates for every repair by a model, whether an agent just made it or it is remembered. */
export async function tryEdit(
  services: Services,
  row: Row,
  context: SupervisedContext,
  supervisor: Supervisor,
  { start, tree: after, by, id, noticed = [], keep }: Edit,
): Promise<Tried<JudgedDraft>> {
  const { migration, workspace, board, policy, crew } = services;
  const mirror = workspace.mirror(row.target, context.signal);
  const before = start.draft.tree;
  const diff = await supervisor.diff(before, after);
  const vetted = await supervisor.vet({ by, before, after, scope: migration.repair?.touches ?? 'source' });
  if ('refusal' in vetted) return { summary: 'The edit was refused', diff, problem: vetted.refusal };
  await keep?.(diff);

  const regressions = await regressionsIn(start.evidence, context.board, crew.secrets);
  const findings = [...vetted.findings, ...noticed];
  const work = { ...vetted.work, unaccounted: unaccountedIn(vetted.work, findings, regressions.text) };
  const made = fixOf(work, findings);
  const draft = await withFix(mirror, start.draft, { ...made, tree: vetted.tree });
  const state = await measure(services, row, context, { ...draft, models: [...draft.models, work] });
  const mayBuildOn = !findings.some(({ needsPerson }) => needsPerson);
  const remembered = id !== undefined;

  /** A fix from elsewhere may pass the gates and be incomplete here, where an agent could do better. */
  async function shortfall(): Promise<Problem | undefined> {
    if (!remembered || crew.agents.length === 0) return undefined;
    return (await checkObjectives(services, row, context, state.draft, state.evidence.toolchain.node)).unmet;
  }

  async function veto(): Promise<Problem | undefined> {
    if (!supervisor.judge || !mayBuildOn) return undefined;
    // A remembered fix has had its chance of a veto, so a second hearing is paid for only where it can lower the risk.
    if (remembered && (policy.maxRisk >= 3 || (await whyNotSlight(mirror, state.draft.models, state.evidence)))) {
      return undefined;
    }
    const task = repairTask(migration.title ?? migration.name, regressions);
    const hearing = { agent: supervisor.judge, step: 'repair', criterion: CRITERION, task, before, after };
    const heard = await verdictOn(supervisor, hearing, 1).catch(unlessOverBudget);
    work.judged = heard?.verdict === 'pass';
    if (heard?.verdict !== 'fail') return undefined;
    if (remembered) await board.fixes.forget(id);
    return { code: 'judge-vetoed', message: `A judge vetoed the edit: ${heard.reason}` };
  }

  const problem = state.evidence.regressed ? undefined : ((await shortfall()) ?? (await veto()));
  return { summary: made.summary, diff, ...(problem ? { problem } : { state, mayBuildOn }) };
}

function unaccountedIn({ files, judges }: ModelWork, findings: readonly Finding[], failure: string): string[] {
  // The only file of a fix that works is evidently needed.
  if (files.length === 1) return [];
  const named = failure.match(/[\w@.-]+(\/[\w@.-]+)*/g)?.map((path) => path.replace(/^\.\/|\.$/g, '')) ?? [];
  const flagged = findings.flatMap(({ code, file }) => (code === 'out-of-scope' ? file : []));
  const accounted = new Set([...named, ...flagged, ...judges.map(({ path }) => path)]);
  return files.filter((path) => !accounted.has(path));
}

/** The gates have passed the fix. Without the money for its judge it scores higher, and is not lost. */
function unlessOverBudget(error: unknown): undefined {
  if (error instanceof DroverError && error.code === 'budget-exceeded') return undefined;
  throw error;
}
