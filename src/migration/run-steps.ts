import { basename } from 'node:path';
import type { Project } from '../ecosystems/ecosystem.ts';
import { DroverError, messageOf, saysDiskFull } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import type { ModelWork } from '../model/model-work.ts';
import { Interrupted } from '../model/outcome.ts';
import type { Row } from '../model/row.ts';
import { LIMIT_WORDS } from '../verify/compare.ts';
import { failingLinesOf } from '../verify/gate-run.ts';
import { describeFailedInstall, install } from '../verify/run-gates.ts';
import { OTHER_MANIFEST } from '../verify/tamper/other-languages.ts';
import { matcherOf } from '../verify/tamper/touches.ts';
import type { Checkout } from '../workspace/checkout.ts';
import { pathsBetween } from '../workspace/file-edits.ts';
import type { Migration } from './definition.ts';
import { gateSettingsOf } from './gates.ts';
import { repoFiles } from './repo-files.ts';
import { type Answer, STEP_CONTEXT, type StepContext } from './step-context.ts';
import { CommandFailed, type Repo, type Step, type Validator } from './steps.ts';
import type { Supervisor } from './supervisor.ts';

interface StepsRun {
  migration: Migration;
  row: Row;
  checkout: Checkout;
  project: Project;
  /** The exact Node that the change will be verified on. */
  node: string;
  /** The baseline's versions, for a repository with no lockfile. */
  lock?: Uint8Array;
  /** For a migration's own steps and its checkpoint. A rule has none. */
  supervisor?: Supervisor;
  answers?: Map<string, Answer>;
}

export interface StepsResult {
  tree: string;
  findings: Finding[];
  models: ModelWork[];
}

export interface StepRunner {
  repo(): Repo;
  install(): Promise<void>;
  /** Runs steps in order, and stages what each changes. The first that fails, strays or is not valid stops the rest. */
  run(steps: readonly Step[]): Promise<StepsResult>;
  /** The paths that differ from what is staged, without what installing made. */
  changes(): Promise<string[]>;
  /** Runs every validator on the files as they are, and gives the failures. A judge sees all since `before`. */
  checkpoint(
    validators: readonly Validator[],
    about: Pick<StepContext, 'task' | 'before'>,
  ): Promise<{ failures: string[]; findings: Finding[] }>;
}

/** Linux refuses a variable of over 128 KB. */
const MAX_ANSWERS_BYTES = 120_000;

export function stepRunner(run: StepsRun): StepRunner {
  const { migration, row, checkout, project, node, lock, supervisor, answers = new Map() } = run;
  const findings: Finding[] = [];
  const models: ModelWork[] = [];
  /** New files that installing made. They stay on disk, as later commands may need them, and out of the commit. */
  const litter = new Set<string>();
  const changes = async (): Promise<string[]> => (await checkout.changes()).filter((path) => !litter.has(path));
  let installed: Promise<void> | undefined;

  async function installCleanly(): Promise<void> {
    const pending = await changes();
    const installation = await install(project, gateSettingsOf(migration), { lock });
    if (!installation.downloaded) throw new DroverError('install-failed', describeFailedInstall(installation));
    const made = (await changes()).filter((path) => !pending.includes(path));
    const tracked = new Set(checkout.entries.map(({ path }) => path));
    await checkout.discard(made.filter((path) => tracked.has(path)));
    for (const path of made) if (!tracked.has(path)) litter.add(path);
  }

  const ensureInstalled = (): Promise<void> => (installed ??= installCleanly());
  const repo = (context?: StepContext): Repo => ({
    ...repoFiles(checkout, row),
    ...{ [STEP_CONTEXT]: context },
    node,
    async run(command, { network, env } = {}) {
      await ensureInstalled();
      return project.run(command, { network, env, variables: variablesOf(answers) });
    },
    refreshLockfile: async () => void findings.push(...(await project.refreshLockfile())),
    report: (finding) => void findings.push(finding),
  });

  async function failureOf(validate: Validator, context: StepContext | undefined): Promise<string | undefined> {
    const failure = await complaintOf(async () => {
      const verdict = await validate(repo(context));
      if (verdict !== true && verdict !== undefined) throw new Error(verdict || 'it returned false.');
    });
    await checkout.discard(await changes());
    return failure;
  }

  async function firstFailure(name: string, validators: readonly Validator[], context: StepContext | undefined) {
    for (const validate of validators) {
      const failure = await failureOf(validate, context);
      if (failure === undefined) continue;
      return { code: 'validator-failed', message: `The step "${name}" did not pass its validator: ${failure}` };
    }
    return undefined;
  }

  async function switchTo(tree: string): Promise<void> {
    const changed = await pathsBetween(checkout.mirror, await checkout.stagedTree(), tree);
    if (changed.some((path) => basename(path) === 'package.json' || OTHER_MANIFEST.test(path))) installed = undefined;
    await checkout.switchTo(tree);
  }

  async function contextFor(name: string): Promise<StepContext | undefined> {
    if (!supervisor) return undefined;
    const context: StepContext = {
      ...{ supervisor, name, answers, models, switchTo, judged: false, before: await checkout.stagedTree() },
      task: `${migration.title ?? migration.name}: ${name}`,
      updatesOf: project.updatesOf,
      forgetInstall() {
        installed = undefined;
      },
      tree: () => checkout.stagedTree(),
      async treeWith(other, paths) {
        const present = await checkout.stagedTree();
        await checkout.stageFrom(other, paths);
        const tree = await checkout.stagedTree();
        await checkout.stageFrom(present, paths);
        return tree;
      },
      validate: (validators) => firstFailure(name, validators, context),
    };
    return context;
  }

  async function runStep(step: Step): Promise<void> {
    const context = await contextFor(step.name);
    const complaint = await complaintOf(async () => step.run(repo(context)));
    if (complaint !== undefined) throw new DroverError('step-failed', `The step "${step.name}" failed: ${complaint}`);
    const changed = await changes();
    refuseStrays(step, changed);
    await checkout.stage(changed);
    const failure = await firstFailure(step.name, step.validate ?? [], context);
    if (failure) throw new DroverError(failure.code, failure.message);
  }

  return {
    repo,
    changes,
    install: ensureInstalled,
    async run(steps) {
      for (const step of steps) await runStep(step);
      return { findings, models, tree: await checkout.stagedTree() };
    },
    async checkpoint(validators, about) {
      const context = await contextFor('checkpoint');
      const failures: string[] = [];
      for (const validate of validators) {
        const failure = await failureOf(validate, context && { ...context, ...about });
        if (failure !== undefined) failures.push(failure);
      }
      return { failures, findings };
    },
  };
}

function variablesOf(answers: ReadonlyMap<string, Answer>): Record<string, string> {
  if (answers.size === 0) return {};
  const json = JSON.stringify(Object.fromEntries([...answers].map(([name, { value }]) => [name, value])));
  if (Buffer.byteLength(json) <= MAX_ANSWERS_BYTES) return { DROVER_ANSWERS: json };
  throw new DroverError('input-too-large', 'The answers together are over 120 KB.', 'Ask for less.');
}

function refuseStrays({ name, touches }: Step, changed: readonly string[]): void {
  const allowed = matcherOf(touches ?? []);
  const strays = touches ? changed.filter((path) => !allowed(path)) : [];
  if (strays.length === 0) return;
  const shown = strays.slice(0, 10).join(', ') + (strays.length > 10 ? ` and ${strays.length - 10} more` : '');
  throw new DroverError(
    'outside-touches',
    `The step "${name}" changed files outside its touches: ${shown}.`,
    'Narrow the step or widen its `touches`.',
  );
}

/** Why the work failed. It would fail again, so nothing is retried. */
async function complaintOf(work: () => Promise<unknown>): Promise<string | undefined> {
  try {
    await work();
    return undefined;
  } catch (error) {
    if (error instanceof DroverError || error instanceof Interrupted || saysDiskFull(messageOf(error))) throw error;
    return error instanceof CommandFailed ? describe(error) : messageOf(error);
  }
}

function describe({ message, result: { endedBy, exitCode, output } }: CommandFailed): string {
  return [`${message} ${endedBy ? LIMIT_WORDS[endedBy] : `exited with ${exitCode}`}.`, ...failingLinesOf(output)].join(
    '\n',
  );
}
