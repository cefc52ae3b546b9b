import type { Attempt, Gate, Gated, Installation, InstallOptions, Project } from '../ecosystems/ecosystem.ts';
import type { Grant } from '../model/command.ts';
import { saysDiskFull } from '../model/errors.ts';
import { COMMAND_KINDS, type CommandKind } from '../model/evidence.ts';
import type { Finding } from '../model/finding.ts';
import type { Behaviour, Deploy, Service } from '../model/run-time.ts';
import type { Attachments } from '../model/stage.ts';
import type { Checkout } from '../workspace/checkout.ts';
import { failingLinesOf, type GateRun, type Observed, observe, passed } from './gate-run.ts';

/** What a migration says of a gate: `false` to leave it out, or its own command and what it may reach. */
export interface GateSettings extends Partial<Record<CommandKind, false | (Grant & { command?: string })>> {
  /** They take the place of the plain boot gate. */
  services?: readonly Service[] | 'found';
  behaviour?: Behaviour;
  deploy?: Deploy;
}

export interface GatePlan extends Omit<InstallOptions, 'grant'> {
  settings: GateSettings;
  attachments: Pick<Attachments, 'attach'>;
  /** The package manager, with its version. */
  manager: string;
  /** Set on the changed side, which then runs its gates the way that the baseline did. */
  baseline?: readonly GateRun[];
  /** Repeat the tests even when they pass, to learn whether they are steady. */
  probeSteadiness?: boolean;
  /** Files whose coverage is wanted line by line. */
  focus?: readonly string[];
  coverage?: boolean;
  /** The caller tells flaky from broken itself, so no gate is repeated. */
  once?: boolean;
}

export interface GateResults {
  runs: GateRun[];
  installation: Installation;
  findings: Finding[];
}

const MAX_ATTEMPTS = 3;
const STEADINESS_ATTEMPTS = 4;
/** A gate that takes this many times as long as at the baseline counts as hanging. */
const SLOWDOWN = 10;
const MIN_TIMEOUT_MS = 60_000;

/** Runs every gate of a checkout, in order. A failing gate does not stop the later ones, unless nothing was installed. */
export async function runGates(project: Gated, checkout: Checkout, plan: GatePlan): Promise<GateResults> {
  const { settings, attachments, baseline, lock, asOf } = plan;
  const findings: Finding[] = [];

  async function record(attempt: Attempt): Promise<Observed> {
    // A full disk would otherwise pass for a failure that the repository already had.
    if (attempt.exitCode !== 0 && attempt.tests.length === 0 && saysDiskFull(attempt.output)) {
      throw new Error(attempt.output.split('\n').find(saysDiskFull));
    }
    return observe(attempt, await attachments.attach(attempt.output));
  }

  async function attempt(gate: Gate, grant: Grant | undefined): Promise<Observed> {
    const before = baseline?.find(({ name }) => name === gate.name)?.attempts[0];
    const timeoutMs = before && Math.max(MIN_TIMEOUT_MS, before.durationMs * SLOWDOWN);
    // A linter may format in write mode, and the tests must see the files that were committed.
    const earlier = gate.kind === 'lint' ? await checkout.changes() : undefined;
    const result = await project.runGate(gate, { grant, timeoutMs, focus: plan.focus, coverage: plan.coverage });
    if (earlier) await checkout.discard((await checkout.changes()).filter((path) => !earlier.includes(path)));
    return record(result);
  }

  async function repeated(gate: Gate, grant: Grant | undefined, first: Observed, partOf?: string): Promise<GateRun> {
    const attempts: GateRun['attempts'] = [first];
    while (deservesAnother(gate, attempts, plan)) attempts.push(await attempt(gate, grant));
    return { name: gate.name, kind: gate.kind, command: gate.command, script: gate.script, partOf, attempts };
  }

  async function runWholeOrParts(gate: Gate): Promise<GateRun[]> {
    const grant = settings[gate.kind as CommandKind] || undefined;
    const parts = gate.parts ?? [];
    const leftOut = parts.filter(({ online }) => online && !grant?.network);
    if (leftOut.length === 0 && !(parts.length > 0 && baseline?.some(({ partOf }) => partOf === gate.name))) {
      const whole = await attempt(gate, grant);
      // A part that already fails would hide those after it.
      const hidesParts = !baseline && !passed(whole) && parts.length > 0;
      if (!hidesParts) return [await repeated(gate, grant, whole)];
    }
    for (const { command } of leftOut) {
      findings.push({ code: 'gate-left-out', message: `\`${command}\` needs the network, and was not run.` });
    }
    const runs: GateRun[] = [];
    for (const part of parts.filter((candidate) => !leftOut.includes(candidate))) {
      runs.push(await repeated(part, grant, await attempt(part, grant), gate.name));
    }
    return runs;
  }

  const gates = withSettings(await project.gates(), settings);
  const installation = await install(project, settings, { lock, asOf });
  const installed = await record({ ...installation.result, runners: [], tests: [], executed: {} });
  const command = `${plan.manager.split(' ')[0]} install`;
  const runs: GateRun[] = [{ name: 'install', kind: 'install', command, script: '', attempts: [installed] }];
  if (installation.downloaded) for (const gate of gates) runs.push(...(await runWholeOrParts(gate)));
  return { runs, installation, findings: [...installation.findings, ...findings] };
}

/** Installs as the migration says: the package manager's way, with a command of its own, or not at all. */
export async function install(
  project: Gated & Partial<Pick<Project, 'run'>>,
  settings: GateSettings,
  options: InstallOptions,
): Promise<Installation> {
  const setting = settings.install;
  if (setting === false) return { result: { exitCode: 0, output: '', durationMs: 0 }, downloaded: true, findings: [] };
  if (!setting?.command || !project.run) return project.install({ ...options, grant: setting });
  const result = await project.run(setting.command, setting);
  return { result, downloaded: result.exitCode === 0, findings: [] };
}

export function describeFailedInstall({ result }: Installation, where = ''): string {
  // Before its error, a package manager prints only progress.
  return [`The dependencies could not be installed${where}.`, ...failingLinesOf(result.output, 0)].join('\n');
}

function withSettings(found: readonly Gate[], settings: GateSettings): Gate[] {
  return COMMAND_KINDS.filter((kind) => kind !== 'install').flatMap((kind) => {
    const setting = settings[kind];
    if (setting === false || (kind === 'boot' && settings.services)) return [];
    if (!setting?.command) return found.filter((gate) => gate.kind === kind);
    return [{ name: kind, kind, dir: '.', command: setting.command, script: setting.command }];
  });
}

function deservesAnother({ kind }: Gate, attempts: readonly Observed[], plan: GatePlan): boolean {
  if (plan.once || (kind !== 'test' && kind !== 'boot')) return false;
  const limited = attempts.find(({ endedBy }) => endedBy);
  // Each of these is dear. Only a hang at the baseline gets a second chance, as it would stop the row.
  if (limited) return limited.endedBy === 'idle' && !plan.baseline && attempts.length === 1;
  if (plan.probeSteadiness) return attempts.length < STEADINESS_ATTEMPTS;
  return attempts.length < MAX_ATTEMPTS && !attempts.some(passed);
}
