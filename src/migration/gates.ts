import { z } from 'zod';
import type { Grant } from '../model/command.ts';
import { COMMAND_KINDS, type CommandKind } from '../model/evidence.ts';
import type { Behaviour, Deploy, Service } from '../model/run-time.ts';
import type { GateSettings } from '../verify/run-gates.ts';
import { text } from './options.ts';

/** A command, `false` to leave the gate out, or what the gate may reach. */
type Given = string | false | (Grant & { command?: string });

/** Gates not named are found. */
export interface Gates extends Partial<Record<Exclude<CommandKind, 'boot'>, Given>> {
  boot?: Given | Service | readonly Service[];
  behaviour?: Behaviour | false;
  deploy?: Deploy | false;
}

const MAX_SERVICES = 50;
export const MAX_REQUESTS = 200;

const network = z.boolean().optional();
const path = z
  .string()
  .regex(/^\/[!-~]*$/, 'Expected a path that starts with /, with spaces and other letters percent-encoded');
const ignore = z
  .array(z.string().regex(/^(status$|headers(\.|$)|body(\.|$))/, 'Expected status, headers.<name> or body.<path>'))
  .optional();

export const requestSchema = z.strictObject({
  ...{ service: text.optional(), path, ignore, body: z.json().optional() },
  method: z
    .string()
    .regex(/^[A-Z]+$/, 'Expected a method in capitals')
    .optional(),
  headers: z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), z.string().regex(/^[\t -~]*$/)).optional(),
});

function fieldsWith(env: z.ZodType) {
  const given = z.union([text, z.literal(false), z.strictObject({ command: text.optional(), network, env })]);
  const service = z.strictObject({
    ...{ name: text.optional(), command: text, health: path.optional(), network, env },
    prepare: z.union([text, z.strictObject({ command: text, network })]).optional(),
    seconds: z.number().min(1).max(3600).optional(),
  });
  const services = z
    .array(service)
    .max(MAX_SERVICES)
    .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'Each service needs a name of its own');
  const behaviour = z.strictObject({ requests: z.array(requestSchema).min(1).max(MAX_REQUESTS), ignore });
  return {
    ...Object.fromEntries(COMMAND_KINDS.map((kind) => [kind, given.optional()])),
    boot: z.union([given, service, services]).optional(),
    behaviour: z.union([behaviour, z.literal(false)]).optional(),
  };
}

const env = z.array(z.string().regex(/^[A-Za-z_]\w*$/)).optional();
const deploy = z.strictObject({ up: text, test: text, down: text, lease: text.max(100).optional(), network, env });

/** A request that no service gets would be a check that cannot fail. */
function reachesServices(gates: object): boolean {
  const { boot, behaviour } = gates as Gates;
  const names = [boot].flat().map((each) => (typeof each === 'object' && 'name' in each ? each.name : undefined));
  return (
    !behaviour || (boot !== false && behaviour.requests.every(({ service }) => !service || names.includes(service)))
  );
}
const UNREACHED = { message: 'Each request needs a service in `boot`', path: ['behaviour'] };

export const gatesSchema = z
  .strictObject({ ...fieldsWith(env), deploy: z.union([deploy, z.literal(false)]).optional() })
  .refine(reachesServices, UNREACHED);

/** Variables and the environment are the migration's to give, as secrets are masked before any row is known. */
export const kindGatesSchema = z
  .strictObject({
    ...fieldsWith(z.undefined("Grant variables in the migration's own gates").optional()),
    deploy: z.literal(false, "Give the deploy gate in the migration's own gates").optional(),
  })
  .refine(reachesServices, UNREACHED);

/** A kind's commands take the migration's grants, and what either leaves out stays out. */
export function gatesWith(general: Gates = {}, own: Gates = {}): Gates {
  const merged = Object.entries(own).flatMap(([kind, gate]) => {
    const wider = general[kind as keyof Gates];
    if (gate === undefined || wider === false) return [];
    if (gate === false || typeof wider !== 'object') return [[kind, gate]];
    if (kind === 'behaviour') {
      const [all, some] = [wider, gate] as [Behaviour, Behaviour];
      const ignore = [...(all.ignore ?? []), ...(some.ignore ?? [])];
      return [[kind, { ignore, requests: [...some.requests, ...all.requests] }]];
    }
    const { network, env } = wider as Grant;
    const granted = (each: string | object): object => ({ network, env, ...asObject(each) });
    return [[kind, Array.isArray(gate) ? gate.map(granted) : granted(gate)]];
  });
  return { ...general, ...Object.fromEntries(merged) };
}

const asObject = <Gate>(gate: string | Gate): Gate | { command: string } =>
  typeof gate === 'string' ? { command: gate } : gate;

export function gateSettingsOf({ gates = {} }: { gates?: Gates }): GateSettings {
  const { boot: given, behaviour, deploy, ...commands } = gates;
  const settings: GateSettings = Object.fromEntries(
    Object.entries(commands).map(([kind, gate]) => [kind, asObject(gate)]),
  );
  const boot = asObject(given);
  const around = { ...settings, deploy: deploy || undefined, behaviour: behaviour || undefined };
  const isService = ['health', 'prepare', 'seconds', 'name'].some((field) => boot && field in boot);
  if (Array.isArray(boot)) return { ...around, services: boot };
  const plain = boot as GateSettings['boot'];
  if (plain === false || !(isService || behaviour)) return { ...around, boot: plain };
  return plain?.command ? { ...around, services: [plain as Service] } : { ...around, boot: plain, services: 'found' };
}

/** What any gate may reach. */
export function grantsOf(gates: Gates = {}): Grant[] {
  return Object.values(gates)
    .flat()
    .filter((gate) => typeof gate === 'object');
}

/** The shell commands that judge a change. The boot gate runs the product itself. */
export function gateCommandsOf(migration: { gates?: Gates }): string[] {
  const { deploy, ...settings } = gateSettingsOf(migration);
  return [
    ...COMMAND_KINDS.flatMap((kind) => (kind !== 'boot' && (settings[kind] || undefined)?.command) || []),
    ...(deploy ? [deploy.up, deploy.test, deploy.down] : []),
  ];
}
