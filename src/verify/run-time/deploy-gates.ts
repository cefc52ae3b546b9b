import type { Attempt, Project } from '../../ecosystems/ecosystem.ts';
import { quote } from '../../ecosystems/node/packages/shell.ts';
import { DroverError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { Deploy } from '../../model/run-time.ts';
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
}

/** Deploys, and tests what was deployed. */
export async function runDeployGates(
  project: Project,
  deploy: Deploy,
  variables: DeployVariables,
  attachments: Pick<Attachments, 'attach'>,
): Promise<GateRun[]> {
  async function gate(name: string, step: 'up' | 'test'): Promise<GateRun> {
    const attempt = await run(project, deploy, step, variables);
    const [command, log] = [deploy[step], await attachments.attach(attempt.output)];
    return { name, kind: 'deploy', command, script: command, attempts: [observe({ ...attempt, executed: {} }, log)] };
  }
  const up = await gate('deploy', 'up');
  return passed(up.attempts[0]) ? [up, await gate('deploy (tests)', 'test')] : [up];
}

export async function tearDown(project: Project, deploy: Deploy, variables: DeployVariables): Promise<void> {
  const { exitCode, output } = await run(project, deploy, 'down', variables);
  if (exitCode === 0) return;
  const message = [`\`${deploy.down}\` failed, so a deployment may still be up.`, ...failingLinesOf(output)];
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

function run(project: Project, deploy: Deploy, step: 'up' | 'test' | 'down', given: DeployVariables): Promise<Attempt> {
  const { network = true, env, [step]: script } = deploy;
  const variables = Object.entries(given).map(([name, value]) => `${name}=${quote(value)}`);
  const command = `export ${variables.join(' ')}; ${script}`;
  const gate = { name: step, kind: step === 'test' ? 'test' : 'deploy', dir: '.', command, script } as const;
  return project.runGate(gate, { grant: { network, env }, coverage: false });
}
