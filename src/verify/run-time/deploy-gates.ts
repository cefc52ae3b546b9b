import type { Attempt, Project } from '../../ecosystems/ecosystem.ts';
import { DroverError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { Deploy } from '../../model/run-time.ts';
import { shellQuoted } from '../../model/shell-word.ts';
import type { Attachments } from '../../model/stage.ts';
import { failingLinesOf, type GateRun, observe, passed } from '../gate-run.ts';

/** What a deployment's commands are told. */
export type DeployVariables = Readonly<Record<string, string>>;

/** A development environment that rows take in turn. */
export interface Environment {
  /** Waits for the lease, and records the deployment. Where `use` has not torn it down, that is done before this ends. */
  deploying<Result>(
    commit: string,
    use: (variables: DeployVariables, tornDown: () => Promise<void>) => Promise<Result>,
  ): Promise<Result>;
  /** Throws once the lease is lost, as after a freeze. What is up by then may be another row's. */
  vouch(): Promise<void>;
}

/** All that a deployment's commands need. */
export interface Deploying {
  project: Project;
  deploy: Deploy;
  variables: DeployVariables;
  environment: Pick<Environment, 'vouch'>;
}

/** Deploys, and tests what was deployed. */
export async function runDeployGates(
  deploying: Deploying,
  attachments: Pick<Attachments, 'attach'>,
): Promise<GateRun[]> {
  async function gate(name: string, step: 'up' | 'test'): Promise<GateRun> {
    const attempt = await run(deploying, step);
    const [command, log] = [deploying.deploy[step], await attachments.attach(attempt.output)];
    return { name, kind: 'deploy', command, script: command, attempts: [observe({ ...attempt, executed: {} }, log)] };
  }
  const up = await gate('deploy', 'up');
  return passed(up.attempts[0]) ? [up, await gate('deploy (tests)', 'test')] : [up];
}

export async function tearDown(deploying: Deploying): Promise<void> {
  const { exitCode, output } = await run(deploying, 'down');
  if (exitCode === 0) return;
  const message = [`\`${deploying.deploy.down}\` failed, so a deployment may still be up.`, ...failingLinesOf(output)];
  throw new DroverError('teardown-failed', message.join('\n'), 'Make it pass. Nothing is deployed until it has.');
}

/** A gate that fails on both sides would otherwise pass for no regression. */
export function doubtsAboutDeploy(runs: readonly GateRun[]): Finding[] {
  const [attempt] = runs[1]?.attempts ?? [];
  const hasResults = attempt && (attempt.runners.length > 0 || attempt.tests.length > 0);
  if (attempt && (hasResults ? attempt.tests.some(({ status }) => status === 'passed') : passed(attempt))) return [];
  const message = `${attempt ? 'No integration test passes' : 'The deployment fails'}, so nothing shows how the change runs there.`;
  return [{ code: 'not-deployed', message, risk: 4, needsPerson: true }];
}

async function run(
  { project, deploy, variables: given, environment }: Deploying,
  step: 'up' | 'test' | 'down',
): Promise<Attempt> {
  const { network = true, env, [step]: script } = deploy;
  const variables = Object.entries(given).map(([name, value]) => `${name}=${shellQuoted(value)}`);
  const command = `export ${variables.join(' ')}; ${script}`;
  const gate = { name: step, kind: step === 'test' ? 'test' : 'deploy', dir: '.', command, script } as const;
  await environment.vouch();
  return project.runGate(gate, { grant: { network, env }, coverage: false });
}
