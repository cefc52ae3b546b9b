import type { Grant } from '../model/command.ts';
import { COMMAND_KINDS } from '../model/evidence.ts';
import type { Behaviour, Deploy, Service } from '../model/run-time.ts';
import type { GateSettings } from '../verify/run-gates.ts';

/** A command, `false` to leave the gate out, or what the gate may reach. */
type Given = string | false | (Grant & { command?: string });

/** Gates not named are found. */
export interface Gates {
  /** A `Given` is a command, `false` to leave the gate out, or `{ command?, network?, env? }`. */
  install?: Given;
  build?: Given;
  typecheck?: Given;
  lint?: Given;
  test?: Given;
  /** Starts the product. With a `health` path, it is a service that must answer there. */
  boot?: Given | Service | readonly Service[];
  /** Requests whose answers are compared before and after the change. */
  behaviour?: Behaviour | false;
  /** Commands that bring the change `up` in a shared environment, `test` it, and take it `down`. */
  deploy?: Deploy | false;
}

/** A kind's commands take the migration's grants, and what either leaves out stays out. */
export function gatesWith(general: Gates = {}, own: Gates = {}): Gates {
  const merged = Object.entries(own).flatMap(([kind, gate]) => {
    const wider = general[kind as keyof Gates];
    if (gate === undefined || wider === false) return [];
    if (gate === false || typeof wider !== 'object') return [[kind, gate]];
    if (kind === 'behaviour') {
      const [all, some] = [wider, gate] as [Behaviour, Behaviour];
      const ignore = [...(all.ignore ?? []), ...(some.ignore ?? [])];
      return [[kind, { ignore, requests: [...(some.requests ?? []), ...(all.requests ?? [])] }]];
    }
    const { network, env } = wider as Grant;
    const granted = (each: string | object): object => ({ network, env, ...asObject(each) });
    return [[kind, Array.isArray(gate) ? gate.map(granted) : granted(gate)]];
  });
  return { ...general, ...Object.fromEntries(merged) };
}

/** A `boot` with none of these is the plain check. */
export const isService = (boot: unknown): boolean =>
  ['health', 'prepare', 'seconds', 'name'].some((field) => field in Object(boot));

const asObject = <Gate>(gate: string | Gate): Gate | { command: string } =>
  typeof gate === 'string' ? { command: gate } : gate;

export function gateSettingsOf({ gates = {} }: { gates?: Gates }): GateSettings {
  const { boot: given, behaviour, deploy, ...commands } = gates;
  const settings: GateSettings = Object.fromEntries(
    Object.entries(commands).map(([kind, gate]) => [kind, asObject(gate)]),
  );
  const boot = asObject(given);
  const around = {
    ...settings,
    deploy: deploy || undefined,
    behaviour: behaviour === false || !behaviour?.requests ? undefined : behaviour,
  };
  if (Array.isArray(boot)) return { ...around, services: boot };
  const plain = boot as GateSettings['boot'];
  if (plain === false || !(isService(plain) || around.behaviour)) return { ...around, boot: plain };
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
