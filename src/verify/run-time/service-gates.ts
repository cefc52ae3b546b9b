import type { Attempt, Project } from '../../ecosystems/ecosystem.ts';
import type { CommandResult } from '../../model/command.ts';
import { DroverError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { Service, ServiceRequest } from '../../model/run-time.ts';
import { shellQuoted } from '../../model/shell-word.ts';
import type { Attachments } from '../../model/stage.ts';
import type { Site } from '../../workspace/site.ts';
import { type GateRun, type Observed, observe } from '../gate-run.ts';
import type { GateSettings } from '../run-gates.ts';
import { idsOf } from './judge-behaviour.ts';
import { type Start, startService } from './start-service.ts';

interface Plan {
  settings: GateSettings;
  attachments: Pick<Attachments, 'attach'>;
  /** Set on the changed side. */
  baseline?: readonly GateRun[];
}

const MAX_STARTS = 3;
const NOTHING_SEEN = { runners: [], tests: [], executed: {} };

/** Starts each service, and records its answers. They are judged apart, as more runs of the old build may follow. */
export async function runServiceGates(
  project: Project,
  site: Site,
  { settings, attachments, baseline }: Plan,
): Promise<{ runs: GateRun[]; findings: Finding[] }> {
  const runs: GateRun[] = [];
  const findings: Finding[] = [];
  const record = async (result: CommandResult, seen: Partial<Attempt> = {}): Promise<Observed> => {
    const { exitCode, endedBy, output, durationMs } = result;
    return observe(
      { exitCode, endedBy, output, durationMs, ...NOTHING_SEEN, ...seen },
      await attachments.attach(output),
    );
  };

  async function startsOf(service: Service, requests: readonly ServiceRequest[]): Promise<Start[]> {
    const prepared = await prepare(project, service);
    if (prepared && prepared.exitCode !== 0) return [{ ...prepared, timedOut: false }];
    // What differs between two runs of the old build says nothing about the new one.
    const wanted = requests.length > 0 && !baseline ? 2 : 1;
    const starts: Start[] = [];
    while (starts.length < MAX_STARTS && starts.filter(isSound).length < wanted && !starts.at(-1)?.timedOut)
      starts.push(await startService(project, site, service, requests));
    return starts;
  }

  const services = await servicesOf(project, settings);
  const unsent = settings.behaviour?.requests?.find(
    ({ service }) => service && !services.some(({ name }) => name === service),
  );
  if (unsent && !baseline && settings.boot !== false) {
    const message = `This row starts no service named ${unsent.service}, so its requests were not sent.`;
    findings.push({ code: 'requests-unsent', message, risk: 4, needsPerson: true });
  }
  for (const service of services) {
    const { command } = service;
    const gate = (kind: 'boot' | 'behaviour', attempts: Observed[]): GateRun => {
      const name = service.name ? `${kind} (${service.name})` : kind;
      return { name, kind, command, script: command, attempts: attempts as GateRun['attempts'] };
    };
    const requests = requestsFor(service, settings);
    const starts = await startsOf(service, requests);
    const boot = gate('boot', await Promise.all(starts.map((start) => record(start))));
    runs.push(boot);
    if (!baseline && !starts.some(isSound)) {
      const message = `The ${boot.name} gate fails before any change, so nothing shows how the service runs. ${lastLine(starts)}`;
      findings.push({ code: 'not-booted', message, risk: 4, needsPerson: true });
    }

    const ids = idsOf(requests);
    const answered = starts.filter((start) => isSound(start) || (baseline && start.answers));
    const attempts = answered.map(async (start): Promise<Observed> => {
      const tests = ids.map((id, index) => ({ id, status: start.answers?.[index] ? 'passed' : 'failed' }) as const);
      return { ...(await record({ ...start, exitCode: 0 }, { runners: ['requests'], tests })), answers: start.answers };
    });
    const behaviour = gate('behaviour', await Promise.all(attempts));
    const hasBaseline = baseline?.some(({ name }) => name === behaviour.name) ?? true;
    if (requests.length === 0 || answered.length === 0 || !hasBaseline) continue;
    runs.push({ ...behaviour, ignored: requests.map(({ ignore = [] }) => ignore) });
    if (!baseline && !answered[0]?.answers?.some((answer) => answer && answer.status < 400)) {
      const message = `No request of the ${behaviour.name} gate succeeds before the change, so it compares only errors.`;
      findings.push({ code: 'only-errors-compared', message, risk: 3 });
    }
  }
  return { runs, findings };
}

function requestsFor({ name }: Pick<Service, 'name'>, { behaviour }: GateSettings): ServiceRequest[] {
  return (behaviour?.requests ?? [])
    .filter(({ service }) => service === undefined || service === name)
    .map((request) => ({ ...request, ignore: [...(behaviour?.ignore ?? []), ...(request.ignore ?? [])] }));
}

const isSound = ({ exitCode, answers }: Start): boolean => exitCode === 0 && answers !== undefined;

const lastLine = (starts: readonly Start[]): string => starts.at(-1)?.output.trim().split('\n').at(-1) ?? '';

function prepare(project: Project, { prepare: given, network, env }: Service): Promise<CommandResult> | undefined {
  if (!given) return undefined;
  const { command, ...grant } = typeof given === 'string' ? { command: given } : given;
  const gate = { name: 'prepare', kind: 'build', dir: '.', command, script: command } as const;
  return project.runGate(gate, { grant: { network, env, ...grant } });
}

/** With requests and no command, the services are those whose start scripts were found. */
async function servicesOf(project: Project, { services, boot }: GateSettings): Promise<readonly Service[]> {
  if (services !== 'found') return services ?? [];
  const found = (await project.gates()).filter(({ kind }) => kind === 'boot');
  if (found.length === 0) {
    const message = 'The behaviour gate needs a service, and the repository has no start script.';
    throw new DroverError('no-service', message, 'Give the migration a boot gate with a command.');
  }
  return found.map(({ dir, command }) => ({
    ...boot,
    name: found.length > 1 ? dir : undefined,
    command: dir === '.' ? command : `cd ${shellQuoted(dir)} && ${command}`,
  }));
}
