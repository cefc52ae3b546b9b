import picomatch from 'picomatch';
import type { Project } from '../ecosystems/ecosystem.ts';
import { DroverError, messageOf, saysDiskFull } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import type { Row } from '../model/row.ts';
import { LIMIT_WORDS } from '../verify/compare.ts';
import { failingLinesOf } from '../verify/gate-run.ts';
import { describeFailedInstall, install } from '../verify/run-gates.ts';
import type { Checkout } from '../workspace/checkout.ts';
import { gateSettingsOf, type Migration } from './definition.ts';
import { repoFiles } from './repo-files.ts';
import { CommandFailed, type Repo, type Step } from './steps.ts';

export interface StepsRun {
  migration: Migration;
  row: Row;
  checkout: Checkout;
  project: Project;
  /** The exact Node that the change will be verified on. */
  node: string;
  /** The baseline's versions, for a repository with no lockfile. */
  lock?: Uint8Array;
}

export interface StepsResult {
  tree: string;
  findings: Finding[];
}

export interface StepRunner {
  repo(): Repo;
  install(): Promise<void>;
  /** Runs steps in order, and stages what each changes. The first that fails, strays or is not valid stops the rest. */
  run(steps: readonly Step[]): Promise<StepsResult>;
}

export function stepRunner({ migration, row, checkout, project, node, lock }: StepsRun): StepRunner {
  const findings: Finding[] = [];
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
  const repo = (): Repo => ({
    ...repoFiles(checkout, row),
    node,
    run: (command, grant) => ensureInstalled().then(() => project.run(command, grant)),
    refreshLockfile: async () => void findings.push(...(await project.refreshLockfile())),
    report: (finding) => void findings.push(finding),
  });

  async function runStep(step: Step): Promise<void> {
    await blaming('step-failed', `The step "${step.name}" failed`, async () => step.run(repo()));
    const changed = await changes();
    refuseStrays(step, changed);
    await checkout.stage(changed);
    for (const validate of step.validate ?? []) {
      await blaming('validator-failed', `The step "${step.name}" did not pass its validator`, async () => {
        const verdict = await validate(repo());
        if (verdict !== true && verdict !== undefined) throw new Error(verdict || 'it returned false.');
      });
      await checkout.discard(await changes());
    }
  }

  return {
    repo,
    install: ensureInstalled,
    async run(steps) {
      for (const step of steps) await runStep(step);
      return { findings, tree: await checkout.stagedTree() };
    },
  };
}

function refuseStrays({ name, touches }: Step, changed: readonly string[]): void {
  const globs = touches ?? ['**'];
  const ignore = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const allowed = picomatch(
    globs.filter((glob) => !glob.startsWith('!')),
    { dot: true, ignore },
  );
  const strays = touches ? changed.filter((path) => !allowed(path)) : [];
  if (strays.length === 0) return;
  const shown = strays.slice(0, 10).join(', ') + (strays.length > 10 ? ` and ${strays.length - 10} more` : '');
  throw new DroverError(
    'outside-touches',
    `The step "${name}" changed files outside its touches: ${shown}.`,
    'Narrow the step or widen its `touches`.',
  );
}

/** A step that fails would fail again, so it stops the row at once. */
async function blaming(code: string, what: string, work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (error instanceof DroverError || saysDiskFull(messageOf(error))) throw error;
    throw new DroverError(code, `${what}: ${error instanceof CommandFailed ? describe(error) : messageOf(error)}`);
  }
}

function describe({ message, result: { endedBy, exitCode, output } }: CommandFailed): string {
  return [`${message} ${endedBy ? LIMIT_WORDS[endedBy] : `exited with ${exitCode}`}.`, ...failingLinesOf(output)].join(
    '\n',
  );
}
