import type { Ecosystem, Project, WantedToolchain } from '../ecosystems/ecosystem.ts';
import { DroverError } from '../model/errors.ts';
import { type Baseline, type Evidence, type Eyesight, type Toolchain, toolchainName } from '../model/evidence.ts';
import type { Attachments } from '../model/stage.ts';
import type { Checkout } from '../workspace/checkout.ts';
import { lfsPointers } from '../workspace/lfs.ts';
import type { Site } from '../workspace/site.ts';
import type { CheckoutRequest, Workspace } from '../workspace/workspace.ts';
import { compareGates, doubtsAbout, doubtsAboutOwnGates, isRegression, LIMIT_WORDS } from './compare.ts';
import { newDeprecations } from './deprecations.ts';
import { linesMissedByAll, measureEyesight } from './eyesight.ts';
import { type GateRun, passed, summarize } from './gate-run.ts';
import {
  describeFailedInstall,
  type GatePlan,
  type GateResults,
  type GateSettings,
  install,
  runGates,
} from './run-gates.ts';
import {
  type Deploying,
  doubtsAboutDeploy,
  type Environment,
  runDeployGates,
  tearDown,
} from './run-time/deploy-gates.ts';
import { judgeBehaviour } from './run-time/judge-behaviour.ts';
import { runServiceGates } from './run-time/service-gates.ts';

interface VerifierOptions extends Omit<CheckoutRequest, 'commit'> {
  workspace: Workspace;
  ecosystem: Ecosystem;
  settings: GateSettings;
  attachments: Attachments;
  /** Where the settings have a deploy gate. */
  environment?: Environment;
}

interface Measurement extends GateResults {
  toolchain: Toolchain;
  eyesight: Eyesight;
  lfs: string[];
}

/** Younger than this, a commit would resolve to much the same versions as today. */
const DRIFT_MS = 30 * 24 * 3600_000;

/** Measures the commits of one repository, each in a fresh checkout, so that evidence is about a commit and nothing else. */
export class Verifier {
  readonly #options: VerifierOptions;

  constructor(options: VerifierOptions) {
    this.#options = options;
  }

  withProject<Result>(
    commit: string,
    wanted: WantedToolchain,
    use: (project: Project, checkout: Checkout, site: Site) => Promise<Result>,
  ): Promise<Result> {
    const { workspace, ecosystem, mirror, branch, signal } = this.#options;
    return workspace.withCheckout({ mirror, commit, branch, signal }, async (checkout, site) =>
      use(await ecosystem.open(checkout, site, wanted), checkout, site),
    );
  }

  async baseline(commit: string, wanted: WantedToolchain): Promise<{ baseline: Baseline; eyesight: Eyesight }> {
    const { attachments } = this.#options;
    const { runs, installation, toolchain, eyesight, findings, lfs } = await this.#fairest(commit, wanted);
    if (!installation.downloaded) {
      const where = ` before any change, on ${toolchainName(toolchain)}${toolchain.parts ? '' : ` (${toolchain.why})`}`;
      throw new DroverError('install-failed', describeFailedInstall(installation, where));
    }
    for (const { name, attempts } of runs) {
      const { endedBy, failingLines } = attempts.at(-1) ?? attempts[0];
      if (!endedBy) continue;
      const message = `Before any change, on ${toolchainName(toolchain)}, the ${name} gate ${LIMIT_WORDS[endedBy]}.`;
      const next = 'Make it finish, or allow it more with --gate-timeout.';
      throw new DroverError(`baseline-${endedBy}`, [message, ...failingLines.slice(-5)].join('\n'), next);
    }
    if (lfs.length > 0 && failures(runs) > 0) {
      const message = `A gate fails before any change, and ${lfs[0]} is in Git LFS, which Drover does not fetch.`;
      throw new DroverError('lfs-missing', message, 'Give the migration gates that do without such files.');
    }
    runs.push(...(await this.#deploy(commit, wanted, installation.lock)));
    const lock = installation.lock && (await attachments.attach(installation.lock));
    const stored = await attachments.attach(JSON.stringify(runs));
    return { eyesight, baseline: { commit, toolchain, findings, lock, gates: runs.map(summarize), runs: stored } };
  }

  async compare(
    baseline: Baseline,
    head: string,
    wanted: WantedToolchain,
    focus: readonly string[] = [],
  ): Promise<Evidence> {
    const { attachments } = this.#options;
    const lock = baseline.lock ? await attachments.attachment(baseline.lock) : undefined;
    let before: GateRun[] = JSON.parse(new TextDecoder().decode(await attachments.attachment(baseline.runs)));
    const measured = await this.#measure(head, wanted, { lock, focus, baseline: before });
    const { toolchain, eyesight, findings } = measured;
    const undeployed = (): GateRun[] => before.filter(({ kind }) => kind !== 'deploy');
    let { runs: after, mayBeTime } = await this.#judged(before, measured.runs);

    // One run of the baseline cannot tell a steady test from a lucky one, or a fixed name from a random one.
    const doubtsTests = compareGates(before, after).some(
      (gate) => isRegression(gate) && gate.kind === 'test' && gate.after && gate.after.result !== 'failed',
    );
    if (doubtsTests || mayBeTime) {
      const settings: GateSettings = {
        ...this.#options.settings,
        ...(!doubtsTests && { test: false }),
        ...(!mayBeTime && this.#options.settings.services && { services: [] }),
      };
      const plan = { lock, settings, baseline: before, probeSteadiness: true };
      const { runs: again } = await this.#measure(baseline.commit, { range: baseline.toolchain.node }, plan);
      before = before.map((run) => {
        const more = again.find(({ name }) => name === run.name)?.attempts ?? [];
        return { ...run, attempts: [...run.attempts, ...more] };
      });
      after = (await this.#judged(before, measured.runs)).runs;
    }
    // An environment is shared and slow, and is spared what is already known to be broken.
    const deployed = compareGates(undeployed(), after).some(isRegression) ? [] : await this.#deploy(head, wanted, lock);
    const gates = compareGates(before, [...after, ...deployed]);
    const stillFailing = after.filter(({ name }) =>
      gates.some((gate) => gate.name === name && gate.verdict === 'already-failing'),
    );
    const doubts = [
      ...doubtsAbout(before, after),
      ...doubtsAboutOwnGates(stillFailing, this.#options.settings),
      ...(deployed.length > 0 ? doubtsAboutDeploy(deployed) : []),
    ];
    return {
      ...{ base: baseline.commit, head, toolchain, eyesight, gates, regressed: gates.some(isRegression) },
      findings: [...findings, ...doubts, ...newDeprecations(before, after)],
      missedLines: focus.length > 0 ? linesMissedByAll(after) : undefined,
    };
  }

  /** For a deployment that its own checkout did not tear down. */
  tearDown(commit: string, wanted: WantedToolchain, left: Omit<Deploying, 'project'>): Promise<void> {
    return this.withProject(commit, wanted, async (project) => {
      await install(project, this.#options.settings, {});
      await tearDown({ ...left, project });
    });
  }

  async #deploy(commit: string, wanted: WantedToolchain, lock: Uint8Array | undefined): Promise<GateRun[]> {
    const { settings, environment, attachments } = this.#options;
    const { deploy } = settings;
    if (!deploy || !environment) return [];
    return this.withProject(commit, wanted, async (project) => {
      const installation = await install(project, settings, { lock });
      if (!installation.downloaded) throw new Error(describeFailedInstall(installation, ' for the deployment'));
      return environment.deploying(commit, async (variables, tornDown) => {
        const deploying = { project, deploy, variables, environment };
        const runs = await runDeployGates(deploying, attachments);
        await tearDown(deploying);
        await tornDown();
        return runs;
      });
    });
  }

  async #judged(
    before: readonly GateRun[],
    after: readonly GateRun[],
  ): Promise<{ runs: GateRun[]; mayBeTime: boolean }> {
    const verdicts = await Promise.all(
      after.map((run) => {
        const old = run.kind === 'behaviour' && before.find(({ name }) => name === run.name);
        return old ? judgeBehaviour(old, run, this.#options.attachments) : { run, mayBeTime: false };
      }),
    );
    return { runs: verdicts.map(({ run }) => run), mayBeTime: verdicts.some(({ mayBeTime }) => mayBeTime) };
  }

  /** With no lockfile, today's dependencies may break an old commit. Those of its own day are fairer if they do better. */
  async #fairest(commit: string, wanted: WantedToolchain): Promise<Measurement> {
    const today = await this.#measure(commit, wanted, {});
    const { lock, downloaded } = today.installation;
    if (failures(today.runs) === 0 || (downloaded && !lock)) return today;
    const asOf = await this.#options.mirror.committedAt(commit);
    if (Date.now() - asOf.getTime() < DRIFT_MS) return today;
    const then = await this.#measure(commit, wanted, { asOf });
    const better = then.installation.lock && (!downloaded || failures(then.runs) < failures(today.runs));
    if (!better) return today;
    const message = `Today's dependency versions break the base commit, so both sides use those of ${asOf.toISOString().slice(0, 10)}.`;
    return { ...then, findings: [...then.findings, { code: 'dated-dependencies', risk: 2, message }] };
  }

  #measure(commit: string, wanted: WantedToolchain, plan: Partial<GatePlan>): Promise<Measurement> {
    const { settings, attachments } = this.#options;
    return this.withProject(commit, wanted, async (project, checkout, site) => {
      // Both are read before the repository's code can alter a file.
      const [source, lfs] = [await project.ownSource(), await lfsPointers(checkout)];
      const whole = { settings, ...plan, attachments, manager: project.toolchain.packageManager };
      const results = await runGates(project, checkout, whole);
      if (results.installation.downloaded) {
        const { runs, findings } = await runServiceGates(project, site, whole);
        results.runs.push(...runs);
        results.findings.push(...findings);
      }
      return { ...results, lfs, toolchain: project.toolchain, eyesight: measureEyesight(results.runs, source) };
    });
  }
}

function failures(runs: readonly GateRun[]): number {
  return runs.filter(({ attempts }) => !attempts.some(passed)).length;
}
