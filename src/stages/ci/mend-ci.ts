import { ANSWERS } from '../../board/notebook.ts';
import { ciSettingsOf } from '../../migration/habits.ts';
import { rungsOf } from '../../migration/rungs.ts';
import type { Answer } from '../../migration/step-context.ts';
import type { Problem } from '../../model/errors.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Finding } from '../../model/finding.ts';
import { done } from '../../model/outcome.ts';
import type { Repair } from '../../model/repair.ts';
import { cellsOf, type Row } from '../../model/row.ts';
import { regressionsIn } from '../../repair/regressions.ts';
import { describeTrial } from '../../repair/repair-loop.ts';
import type { Trial } from '../../repair/trial.ts';
import { checkObjectives } from '../checkpoint.ts';
import { UNDO } from '../fix-trailers.ts';
import { PUSHED } from '../forge/fate.ts';
import { noteSeen } from '../forge/seen.ts';
import { handedOver, type Migrated } from '../handed-over.ts';
import { type Draft, storeChange } from '../make-change.ts';
import { lessonOf, mend } from '../mend.ts';
import { proposalOf } from '../proposal-of.ts';
import { noteMeans } from '../prospects.ts';
import type { Services } from '../services.ts';
import type { SupervisedContext } from '../supervisor.ts';
import { trialOf } from '../workbench.ts';
import { keepRounds, type Round, roundsOf } from './rounds.ts';

const PASSES_HERE = "Drover's own gates pass, and CI has the last word.";

/** The second loop: the same rules, fixes and agents as the first, with the forge's CI as the gate that regresses. */
export async function mendCi(services: Services, row: Row, context: SupervisedContext): Promise<Migrated> {
  const { migration, crew } = services;
  const { checks, evidence, change } = cellsOf(row, 'checks', 'evidence', 'change');
  const { maxAttempts } = ciSettingsOf(migration);
  const red = await trialOf(services, row, context, { ...evidence, gates: checks.gates, regressed: true });
  const { signature } = await regressionsIn(red.evidence, context.board, crew.secrets);
  const pushedHeads = (await services.board.notebook(row.id).read<string[]>(PUSHED)) ?? [];
  // A fix for this very commit that was cut off before its push has not been an attempt.
  const earlier = (await roundsOf(services, row)).filter(
    ({ red, fix }) => red !== change.head || !fix || pushedHeads.includes(fix.head),
  );
  const takenOff = earlier.some(({ red, fix }) => red === change.head && fix);
  const last = earlier.at(-1);
  const useless = last?.fix?.head === change.head && last.signature === signature ? last.fix : undefined;
  const rounds = earlier.map((round) => (round.fix?.head === change.head ? judged(round, red, !useless) : round));
  await keepRounds(services, row, rounds);

  const rungs = rungsOf(crew.agents, Math.min(maxAttempts, migration.repair?.maxAttempts ?? maxAttempts));
  const first = !takenOff &&
    rounds.length < maxAttempts && {
      ...red,
      draft: await draftOf(services, row, context, useless?.before),
    };
  let stop: Problem | undefined;
  let fruitless: Repair[] = [];
  while (first && rounds.length < maxAttempts) {
    const attempts = rounds.filter(({ byAgent }) => byAgent).flatMap(({ tried }) => tried.slice(-1));
    const judgedTrees = rounds.flatMap(({ fix }) => fix?.tree ?? []);
    const turn = { attempts, judgedTrees, rungs: rungs.slice(0, attempts.length + 1) };
    const mended = await mend(services, row, context, first, turn);
    const { state, audited } = mended;
    const tried = mended.tried.filter((entry) => !attempts.includes(entry)).map((entry) => ({ ...entry, forCi: true }));
    const byAgent = tried.some(({ skill }) => rungs[attempts.length]?.name === skill);
    const round: Round = { red: change.head, signature, byAgent, tried };
    const { node } = state.evidence.toolchain;
    const checked = state.evidence.regressed
      ? undefined
      : await checkObjectives(services, row, context, state.draft, node);
    if (checked && !checked.unmet) {
      const before = { tree: first.draft.tree, findings: first.draft.findings };
      const fix = { ...pick(state.draft), before, lesson: await lessonOf(services, row, context.signal, mended) };
      const pushed = tried.map((entry) => (entry.kept ? { ...entry, result: PASSES_HERE } : entry));
      await keepRounds(services, row, [...rounds, { ...round, tried: pushed, fix }]);
      const repairs = [...rounds.flatMap((each) => each.tried), ...pushed];
      const added = [...state.sightings.flatMap(({ findings }) => findings), ...audited, ...checked.findings];
      return done({
        status: 'verified',
        change: await storeChange(services, row, context, state.draft, repairs),
        evidence: withFindings(state.evidence, [...added, ...evidence.findings]),
      });
    }
    stop = checked?.unmet ?? mended.stop;
    const undone = tried.map((entry) => ({ ...entry, kept: false }));
    // With no agent, another round would try the same rules again.
    if (!byAgent) {
      fruitless = undone;
      break;
    }
    rounds.push({ ...round, tried: undone });
    await keepRounds(services, row, rounds);
  }

  await noteMeans(services, row, rounds.length < maxAttempts ? signature : undefined);
  const left = takenOff
    ? ' Somebody took the last off the branch.'
    : useless
      ? ' The last did not help, and is still on the branch.'
      : '';
  const after =
    rounds.length > 0 ? ` Drover stops after ${rounds.length} of ${maxAttempts} attempts at a repair.${left}` : '';
  const problem = stop?.next
    ? stop
    : { code: 'ci-failed', message: [checks.summary + after, stop?.message ?? []].flat().join('\n') };
  await noteSeen(services, row, { code: problem.code, resumeAt: 'open', checks: checks.ci?.fingerprint });
  const tried = [...ownRepairs(row), ...rounds.flatMap((round) => round.tried), ...fruitless];
  return handedOver(services, row, red, tried, problem);
}

const pick = ({ head, tree }: Draft): Pick<Draft, 'head' | 'tree'> => ({ head, tree });

/** Those of the first loop. */
const ownRepairs = (row: Row): Repair[] => cellsOf(row, 'change').change.repairs.filter(({ forCi }) => !forCi);

/** CI has now had its say on the round's fix. */
function judged(round: Round, red: Trial, helped: boolean): Round {
  const result = `In CI: ${describeTrial(red, !helped)}`;
  return { ...round, tried: round.tried.map((entry) => (entry.kept ? { ...entry, kept: helped, result } : entry)) };
}

/** The pushed change, to be added to. A fix that made no difference is taken back first. */
async function draftOf(
  services: Services,
  row: Row,
  context: SupervisedContext,
  without: { tree: string; findings: Finding[] } | undefined,
): Promise<Draft> {
  const { base, head: pushed, findings, repairedLines } = cellsOf(row, 'change').change;
  const { mirror } = await proposalOf(services, row, context);
  const [baseTree = '', tree = ''] = await mirror.treesOf(base, pushed);
  const head = without ? await mirror.commitForBranch(without.tree, [pushed], UNDO) : pushed;
  return {
    ...{ base, head, baseTree, tree, findings, ...without, replaces: pushed, parents: [], forCi: true },
    ...{ scripted: without?.tree ?? tree, repairedEarlier: repairedLines },
    ...{ repairs: ownRepairs(row), models: [], answers: await answersOf(services, row) },
  };
}

async function answersOf({ board }: Services, row: Row): Promise<Draft['answers']> {
  return new Map(Object.entries((await board.notebook(row.id).read<Record<string, Answer>>(ANSWERS)) ?? {}));
}

/** What weighed on the change before its repair still does. */
function withFindings(evidence: Evidence, more: readonly Finding[]): Evidence {
  const all = [...evidence.findings, ...more];
  return { ...evidence, findings: [...new Map(all.map((finding) => [JSON.stringify(finding), finding])).values()] };
}
