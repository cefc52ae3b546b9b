import { repoFiles } from '../migration/repo-files.ts';
import { type StepRunner, stepRunner } from '../migration/run-steps.ts';
import type { Evidence } from '../model/evidence.ts';
import { FIX_KINDS } from '../model/repair.ts';
import { cellsOf, type Row } from '../model/row.ts';
import type { StageContext } from '../model/stage.ts';
import type { Workbench } from '../repair/repair-loop.ts';
import type { Match, RuleRepo } from '../repair/rule.ts';
import { searchSource } from '../repair/search-source.ts';
import { symptomsOf } from '../repair/symptoms.ts';
import type { Trial } from '../repair/trial.ts';
import { isRegression } from '../verify/compare.ts';
import { type Draft, withFix } from './make-change.ts';
import type { Services } from './services.ts';
import { verifierFor } from './verifier-for.ts';

type Context = Pick<StageContext, 'board' | 'signal'>;

export interface JudgedDraft extends Trial {
  draft: Draft;
}

export function nodesOf(row: Row, evidence: Evidence): Match['node'] {
  return { from: cellsOf(row, 'baseline').baseline.toolchain.node, to: evidence.toolchain.node };
}

/** Adds to the gates' verdict what they printed and what the source shows. */
export async function trialOf(services: Services, row: Row, context: Context, evidence: Evidence): Promise<Trial> {
  const { workspace, skills } = services;
  const { signal, board } = context;
  const request = { mirror: workspace.mirror(row.target, signal), commit: evidence.head, signal };
  const node = nodesOf(row, evidence);
  const sightings = skills.forChange(node).some(({ source }) => source.length > 0)
    ? await workspace.withCheckout({ ...request, branch: cellsOf(row, 'base').base.branch }, (checkout) =>
        searchSource(skills, repoFiles(checkout, row), node),
      )
    : [];
  return { evidence, sightings, ...(await symptomsOf(evidence.gates, board)) };
}

export async function measure(services: Services, row: Row, context: Context, draft: Draft): Promise<JudgedDraft> {
  const { baseline } = cellsOf(row, 'baseline');
  const wanted = { range: services.migration.node?.to };
  const focus = draft.models.flatMap(({ files }) => files);
  const evidence = await verifierFor(services, row, context).compare(baseline, draft.head, wanted, focus);
  return { draft, ...(await trialOf(services, row, context, evidence)) };
}

/** Each plan and each fix gets a checkout of its own, so nothing that a rule does outlasts its undoing. */
export function workbenchFor(
  services: Services,
  row: Row,
  context: Context,
  first: JudgedDraft,
  judgedEarlier: readonly string[] = [],
): Workbench<JudgedDraft> {
  const { migration, workspace, skills } = services;
  const { board, signal } = context;
  const { base, baseline } = cellsOf(row, 'base', 'baseline');
  const mirror = workspace.mirror(row.target, signal);
  const node = nodesOf(row, first.evidence);
  const judgedTrees = new Set([first.draft.tree, ...judgedEarlier]);

  async function onCheckout<Result>(
    { head }: Draft,
    use: (runner: StepRunner, repo: RuleRepo) => Promise<Result>,
  ): Promise<Result> {
    const lock = baseline.lock ? await board.attachment(baseline.lock) : undefined;
    return verifierFor(services, row, context).withProject(head, { range: node.to }, (project, checkout) => {
      const runner = stepRunner({ migration, row, checkout, project, node: node.to, lock });
      const readOriginal = (path: string): Promise<string | undefined> => mirror.read(base.commit, path);
      const { dependencies } = project;
      // What a change does to the lockfile counts towards the risk, whether or not the rule looks at it.
      const change: typeof dependencies.change = async (changes) => {
        const findings = await dependencies.change(changes);
        findings.forEach(runner.repo().report);
        return findings;
      };
      return use(runner, {
        ...runner.repo(),
        readOriginal,
        install: runner.install,
        dependencies: { ...dependencies, change },
      });
    });
  }

  return {
    signal,
    skills: skills.forChange(node),
    async plan({ draft, evidence, output, sightings }, skill) {
      const rule = await skills.ruleOf(skill);
      if (!rule?.fixes) return [];
      const files = sightings.find((sighting) => sighting.skill === skill)?.files ?? [];
      const gates = evidence.gates
        .filter(isRegression)
        .map(({ name, kind, before, after }) => ({ name, kind, command: (after ?? before)?.command ?? '' }));
      const fixes = await onCheckout(draft, async (_, repo) => rule.fixes?.(repo, { node, files, gates, output }));
      const malformed = fixes?.find(({ kind, summary }) => !Object.hasOwn(FIX_KINDS, kind) || !summary);
      if (malformed) throw new Error(`A fix needs a summary, and a kind of: ${Object.keys(FIX_KINDS).join(', ')}.`);
      return fixes ?? [];
    },
    async apply({ draft }, { skill, fix }) {
      const made = await onCheckout(draft, (runner, repo) =>
        runner.run([{ name: fix.summary, run: () => fix.apply(repo) }]),
      );
      if (judgedTrees.has(made.tree)) return undefined;
      judgedTrees.add(made.tree);
      const fixed = await withFix(mirror, draft, { ...made, ...fix, skill: skill.name });
      return () => measure(services, row, context, fixed);
    },
  };
}
