import type { Agent } from '../agents/agent.ts';
import type { NoteName } from '../board/notebook.ts';
import { rungsOf } from '../migration/rungs.ts';
import type { Finding } from '../model/finding.ts';
import type { Repair } from '../model/repair.ts';
import type { Row } from '../model/row.ts';
import { type Climbed, climb, type KnownFix } from '../repair/ladder.ts';
import { repair } from '../repair/repair-loop.ts';
import { MARKER } from '../verify/human-todo.ts';
import { audit, unaudited } from './audit.ts';
import { ladderBenchFor, OWN_FIX } from './ladder-bench.ts';
import type { Services } from './services.ts';
import type { SupervisedContext } from './supervisor.ts';
import { type JudgedDraft, workbenchFor } from './workbench.ts';

interface Mended extends Climbed<JudgedDraft> {
  /** What the audit of the models' work found. */
  audited: Finding[];
}

/** One round of the second loop, which goes on from the rounds before it. */
export interface Turn {
  rungs: readonly Agent[];
  attempts: readonly Repair[];
  /** Files that CI has seen and failed. */
  judgedTrees: readonly string[];
}

export interface Lesson {
  patch: string;
  signature: string;
  agent: string;
}

const DEFAULT_MAX_TRIALS = 8;
const MAX_PATCH_LENGTH = 32 * 1024;
/** An audit comes after its commit, so no trailer can carry it to a branch that people have added to. */
const CAUTIONS: NoteName = 'fact:cautions';

/** The whole ladder: rules, remembered fixes, agents. */
export async function mend(
  services: Services,
  row: Row,
  context: SupervisedContext,
  first: JudgedDraft,
  turn?: Turn,
): Promise<Mended> {
  const { maxTrials = DEFAULT_MAX_TRIALS, maxAttempts } = services.migration.repair ?? {};
  const ruled = await repair(workbenchFor(services, row, context, first, turn?.judgedTrees), first, maxTrials);
  const rungs = turn?.rungs ?? rungsOf(services.crew.agents, maxAttempts);
  const climbed = ruled.state.evidence.regressed
    ? await climb(ladderBenchFor(services, row, context, ruled.state, turn), ruled.state, rungs)
    : { state: ruled.state, tried: [], used: [] };
  const { draft, evidence } = climbed.state;

  const notebook = services.board.notebook(row.id);
  const earlier = draft.message === undefined ? ((await notebook.read<Finding[]>(CAUTIONS)) ?? []) : [];
  const audited = [
    ...earlier,
    ...(evidence.regressed ? unaudited(draft.models) : await audit(services, row, context, climbed.state)),
  ];
  if (draft.models.length > 0)
    await notebook.write(
      CAUTIONS,
      audited.filter(({ needsPerson }) => needsPerson),
    );
  return { ...climbed, audited, tried: [...ruled.tried, ...climbed.tried] };
}

export async function learnFrom(services: Services, row: Row, signal: AbortSignal, mended: Mended): Promise<void> {
  const lesson = await lessonOf(services, row, signal, mended);
  if (!lesson) return;
  await teach(services, row, lesson);
  const notebook = services.board.notebook(row.id);
  await notebook.write(OWN_FIX, { ...(await notebook.read<KnownFix>(OWN_FIX)), taught: true });
}

export function teach({ board }: Services, row: Row, lesson: Lesson): Promise<unknown> {
  return board.fixes.remember({ ...lesson, row: row.id });
}

/** Only a fix that has passed every check, and asks nothing of a person, may spread. */
export async function lessonOf(
  { board, migration, workspace, crew }: Services,
  row: Row,
  signal: AbortSignal,
  { state, used, lesson, audited }: Mended,
): Promise<Lesson | undefined> {
  for (const id of used) await board.fixes.countUse(id);
  const work = state.draft.models.at(-1);
  if (!lesson || !work || migration.repair?.remember === false) return undefined;
  const findings = [...state.draft.findings.slice(lesson.start.draft.findings.length), ...audited];
  const files = work.files.filter((file) => !work.judges.some(({ path }) => path === file));
  const { patch } = await workspace.mirror(row.target, signal).diff(work.before, state.draft.tree, files);
  const unfit = patch.length > MAX_PATCH_LENGTH || MARKER.test(patch) || crew.secrets.mask(patch) !== patch;
  if (unfit || findings.some(({ needsPerson }) => needsPerson)) return undefined;
  return { patch, signature: lesson.signature, agent: work.by };
}
