import { ANSWERS, type NoteName } from '../board/notebook.ts';
import { type StepsResult, stepRunner } from '../migration/run-steps.ts';
import type { Answer } from '../migration/step-context.ts';
import type { Supervisor } from '../migration/supervisor.ts';
import type { Change } from '../model/evidence.ts';
import type { Finding } from '../model/finding.ts';
import type { ModelWork } from '../model/model-work.ts';
import { isWithin } from '../model/paths.ts';
import type { Repair } from '../model/repair.ts';
import { cellsOf, type Row, revertedBy } from '../model/row.ts';
import type { StageContext } from '../model/stage.ts';
import { MARKER, markersAdded } from '../verify/human-todo.ts';
import type { Mirror } from '../workspace/mirror.ts';
import { withoutChange } from './after/without-change.ts';
import { FOR_CI, findingOf, type MadeFix, trailersOf } from './fix-trailers.ts';
import { keepPeoplesCommits } from './peoples-commits.ts';
import { repairedLines } from './repaired-lines.ts';
import type { Services } from './services.ts';
import { verifierFor } from './verifier-for.ts';

type Context = Pick<StageContext, 'board' | 'signal'>;

/** A change as a commit in the mirror, not yet on the board. */
export interface Draft extends StepsResult, Pick<Change, 'base' | 'head' | 'replaces' | 'repairs'> {
  /** Set while the head is Drover's only commit, which a fix then replaces, so that the branch holds one. */
  message?: string;
  /** Of that one commit. */
  parents: string[];
  /** Its fixes are for the forge's CI. */
  forCi?: boolean;
  /** The files before any repair that is part of this draft. */
  scripted: string;
  repairedEarlier?: Change['repairedLines'];
  baseTree: string;
  answers: Map<string, Answer>;
}

/** The server has refused a force-push to the row's branch, so it is only ever added to. */
export const NO_FORCE: NoteName = 'fact:no-force';

const LISTED_FILES = 10;

export const isEmpty = ({ tree, baseTree }: Draft): boolean => tree === baseTree;

/** Commits what the steps make of the base, or for a revert what is left without the change, even if no file differs. */
export async function draftChange(
  services: Services,
  row: Row,
  context: Context,
  supervisor: Supervisor,
): Promise<Draft> {
  const { migration, lookout, workspace } = services;
  const { signal } = context;
  const { base } = cellsOf(row, 'base');
  const mirror = workspace.mirror(row.target, signal);
  await mirror.fetch(base.commit);
  const answers = new Map<string, Answer>();
  const made = revertedBy(row)
    ? await withoutChange(services, row, context)
    : await runSteps(services, row, context, supervisor, answers);
  const trailers = made.models.map((work, index) => trailersOf(fixOf(work, index === 0 ? made.findings : [])));
  const message = [`${migration.title ?? migration.name}\n\nDrover-Migration: ${migration.name}`, ...trailers].join(
    '\n',
  );
  const { head: replaces = null } = await lookout.look(row, signal);
  const fresh = await mirror.commitForBranch(made.tree, [base.commit], message);
  const mayForce = !(await supervisor.notebook.read(NO_FORCE));
  const kept =
    replaces && (await keepPeoplesCommits(mirror, row, { base: base.commit, fresh, existing: replaces }, { mayForce }));
  const adds = !kept && replaces && !mayForce;
  const parents = adds ? await mirror.parentsJoining(replaces, base.commit) : [base.commit];
  const own = adds ? await mirror.commitForBranch(made.tree, parents, message) : fresh;
  const { head, repairs, findings } = kept || { head: await mirror.orAlike(own, replaces), repairs: [], findings: [] };

  const [baseTree = '', tree = ''] = await mirror.treesOf(base.commit, head);
  return {
    ...{
      base: base.commit,
      head,
      tree,
      baseTree,
      replaces,
      parents,
      repairs,
      answers,
      models: made.models,
      scripted: tree,
    },
    findings: [...made.findings, ...made.models.map((work) => findingOf(fixOf(work))), ...findings],
    message: kept ? undefined : message,
  };
}

async function runSteps(
  services: Services,
  row: Row,
  context: Context,
  supervisor: Supervisor,
  answers: Map<string, Answer>,
): Promise<StepsResult> {
  const { migration, ecosystem } = services;
  const { base, baseline } = cellsOf(row, 'base', 'baseline');
  const node = migration.node?.to ? await ecosystem.resolve(migration.node.to) : baseline.toolchain.node;
  const lock = baseline.lock ? await context.board.attachment(baseline.lock) : undefined;
  // Steps get the old toolchain, whose package manager keeps the lockfile in its format.
  return verifierFor(services, row, context)
    .withProject(base.commit, { range: baseline.toolchain.node }, (project, checkout) =>
      stepRunner({ migration, row, checkout, project, node, lock, supervisor, answers }).run(migration.steps),
    )
    .finally(() => answers.size > 0 && supervisor.notebook.write(ANSWERS, Object.fromEntries(answers)));
}

/** Drover's own words: a model's must not reach a commit message, where they could close issues or mention people. */
export function fixOf({ by, files }: ModelWork, findings: readonly Finding[] = []): MadeFix {
  return {
    skill: by,
    kind: 'model',
    summary: `Edit ${files.length === 1 ? '1 file' : `${files.length} files`}`,
    findings,
  };
}

/** The draft with one more fix, which is named in the commit and weighs on the risk. */
export async function withFix(mirror: Mirror, draft: Draft, fix: MadeFix & { tree: string }): Promise<Draft> {
  const { tree, summary, findings } = fix;
  const message = draft.message && `${draft.message}\n${trailersOf(fix)}`;
  const ownMessage = `${summary.replace(/\s+/g, ' ')}\n\n${trailersOf(fix)}${draft.forCi ? `\n${FOR_CI}` : ''}`;
  const commit = await mirror.commitForBranch(tree, message ? draft.parents : [draft.head], message ?? ownMessage);
  const head = await mirror.orAlike(commit, draft.replaces);
  return { ...draft, head, tree, message, findings: [...draft.findings, findingOf(fix), ...findings] };
}

export async function storeChange(
  { workspace, scope, vouchesForAll }: Services,
  row: Row,
  { board, signal }: Context,
  draft: Draft,
  tried: Repair[],
): Promise<Change> {
  const { base, head, replaces, findings, repairs: earlier } = draft;
  const mirror = workspace.mirror(row.target, signal);
  const { files, patch } = await mirror.diff(base, head);
  const [bundle, diff] = [
    await board.attach(head === base ? '' : await mirror.bundle(base, head)),
    await board.attach(patch),
  ];
  const markers = MARKER.test(patch) ? await markersAdded(mirror, base, head) : [];
  return {
    base,
    head,
    replaces,
    files,
    findings: [...findings, ...markers, ...(scope && !vouchesForAll ? ungated(scope, files) : [])],
    repairs: [...earlier, ...tried],
    repairedLines: await repairedLines(mirror, draft),
    bundle,
    diff,
  };
}

function ungated(scope: readonly string[], files: Change['files']): Finding[] {
  const message = "This file lies outside the row's scope, so what else depends on it was not gated.";
  return files
    .filter(({ path }) => !scope.some((folder) => isWithin(folder, path)))
    .slice(0, LISTED_FILES)
    .map(({ path }) => ({ code: 'outside-scope', file: path, message, risk: 4, needsPerson: true }));
}
