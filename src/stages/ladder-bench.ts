import type { NoteName } from '../board/notebook.ts';
import { verdictOn } from '../migration/judge.ts';
import { EDITING_RULES, noticedIn } from '../migration/prompts.ts';
import { repoFiles } from '../migration/repo-files.ts';
import { noteFor } from '../migration/step-context.ts';
import { DroverError } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import type { Repair } from '../model/repair.ts';
import { cellsOf, type Row } from '../model/row.ts';
import { repairPrompt, repairTask } from '../repair/brief.ts';
import type { KnownFix, LadderBench, Tried } from '../repair/ladder.ts';
import { transplant } from '../repair/portable-patch.ts';
import { regressionsIn } from '../repair/regressions.ts';
import { whyNotSlight } from './audit.ts';
import { fixOf, withFix } from './make-change.ts';
import type { Services } from './services.ts';
import { claimSignature } from './signature-queue.ts';
import { type SupervisedContext, supervisorFor } from './supervisor.ts';
import { type JudgedDraft, measure, nodesOf } from './workbench.ts';

/** This row's own last fix. It may be one that is not fit to remember, and a new base must not cost it again. */
const OWN_FIX: NoteName = 'work:repair';
const CRITERION =
  'The diff mends the cause of this failure, for every input and not only those of the tests. It hides no error, and does nothing else.';

export function ladderBenchFor(
  services: Services,
  row: Row,
  context: SupervisedContext,
  first: JudgedDraft,
): LadderBench<JudgedDraft> {
  const { migration, workspace, board, policy } = services;
  const { signal } = context;
  const { touches, remember = true } = migration.repair ?? {};
  const title = migration.title ?? migration.name;
  const mirror = workspace.mirror(row.target, signal);
  const nodes = nodesOf(row, first.evidence);
  const supervisor = supervisorFor(services, row, context, nodes.to);
  const { notebook } = supervisor;
  const regressionsOf = ({ evidence }: JudgedDraft) => regressionsIn(evidence, context.board);
  const attempts = noteFor('attempts', first.draft.tree, services.crew.id);
  const replayedTrees = new Set<string>();

  /** The same checks and gates for every edit, whether an agent just made it or it is remembered. */
  async function consider(
    start: JudgedDraft,
    after: string,
    fix: Omit<KnownFix, 'patch'>,
  ): Promise<Tried<JudgedDraft>> {
    const { by, noticed = [] } = fix;
    const before = start.draft.tree;
    const diff = await supervisor.diff(before, after);
    const vetted = await supervisor.vet({ by, before, after, scope: touches ?? 'source' });
    if ('refusal' in vetted) return { summary: 'The edit was refused', diff, problem: vetted.refusal };

    const regressions = await regressionsOf(start);
    const findings: Finding[] = [...vetted.findings, ...noticed];
    const accounted = (path: string): boolean =>
      regressions.text.includes(path) ||
      vetted.work.judges.some((judging) => judging.path === path) ||
      findings.some(({ file, code }) => file === path && code === 'out-of-scope');
    // The only file of a fix that works is evidently needed.
    const unaccounted = vetted.work.files.length > 1 ? vetted.work.files.filter((path) => !accounted(path)) : [];
    const work = { ...vetted.work, unaccounted };
    const made = fixOf(work, findings);
    const draft = await withFix(mirror, start.draft, { ...made, tree: vetted.tree });
    const state = await measure(services, row, context, { ...draft, models: [...draft.models, work] });
    const mayBuildOn = !findings.some(({ needsPerson }) => needsPerson);
    const tried = { summary: made.summary, diff };

    // A remembered fix has had its chance of a veto, so a second hearing is paid for only where it can lower the risk.
    const worthHearing = fix.id === undefined || (policy.maxRisk < 3 && !(await whyNotSlight(mirror, state)));
    if (!state.evidence.regressed && supervisor.judge && mayBuildOn && worthHearing) {
      const hearing = { agent: supervisor.judge, step: 'repair', criterion: CRITERION, before, after };
      const heard = await verdictOn(supervisor, { ...hearing, task: repairTask(title, regressions) }, 1).catch(unheard);
      if (heard?.verdict === 'fail') {
        return { ...tried, problem: { code: 'judge-vetoed', message: `A judge vetoed the edit: ${heard.reason}` } };
      }
      work.judged = heard?.verdict === 'pass';
    }
    return { ...tried, state, mayBuildOn };
  }

  return {
    regressionsOf,
    attempts: {
      read: async () => (await notebook.read<Repair[]>(attempts)) ?? [],
      write: (all) => notebook.write(attempts, all),
    },
    claim: async (signature) => (remember ? claimSignature(services, row, context.board, signature) : undefined),
    async recall(signature) {
      const own = await notebook.read<KnownFix>(OWN_FIX);
      const remembered = remember ? await board.fixes.list(signature) : [];
      return [...(own ? [own] : []), ...remembered.map(({ id, patch }) => ({ id, patch, by: `remembered-${id}` }))];
    },
    async replay(state, fix) {
      const request = { mirror, signal, commit: state.draft.head, branch: cellsOf(row, 'base').base.branch };
      const tree = await workspace.withCheckout(request, async (checkout) => {
        const repo = repoFiles(checkout, row);
        try {
          for (const [path, text] of (await transplant(fix.patch, repo)) ?? []) await repo.write(path, text);
        } catch {
          return state.draft.tree; // A path that is a link or a folder here.
        }
        await checkout.stage(await checkout.changes());
        return checkout.stagedTree();
      });
      if (tree === state.draft.tree || replayedTrees.has(tree)) return undefined;
      replayedTrees.add(tree);
      return consider(state, tree, fix);
    },
    async attempt(agent, { start, best }, brief) {
      const prompt = repairPrompt({
        ...{ ...brief, title, touches, trial: best, skills: services.skills.forChange(nodes) },
        migrationDiff: await supervisor.diff(start.draft.base, start.draft.tree),
      });
      const task = { instructions: EDITING_RULES, prompt, tree: best.draft.tree };
      const { tree, text, unfinished, conclude } = await supervisor.assign({
        ...task,
        agent,
        role: 'repair',
        step: 'repair',
      });
      if (tree === best.draft.tree || tree === start.draft.tree) {
        const problem = { code: 'regression', message: `It changed nothing. ${unfinished ?? ''}`.trim() };
        return { summary: 'No edit', diff: '', problem, conclude };
      }
      const fix = { by: agent.name, noticed: noticedIn(text) };
      const tried = await consider(start, tree, fix);
      if ('state' in tried && !tried.state.evidence.regressed)
        await notebook.write(OWN_FIX, { ...fix, patch: tried.diff });
      return { ...tried, conclude };
    },
  };
}

/** The gates have passed the fix. Without its judge it scores higher, and is not lost. */
function unheard(error: unknown): undefined {
  if (error instanceof DroverError) return undefined;
  throw error;
}
