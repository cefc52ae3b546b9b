import pLimit, { type LimitFunction } from 'p-limit';
import type { CommandResult } from '../../model/command.ts';
import type { Sandbox, SandboxCommand } from '../sandbox.ts';
import { findWarmPool } from './agent-sandbox.ts';
import { openCluster } from './cluster.ts';
import { collectPods } from './collect.ts';
import { type HostView, hostView } from './files/host-view.ts';
import type { Pod } from './pod.ts';
import { ROLE_LABEL, type Shape } from './pod-spec.ts';
import { checkPolicies } from './policies.ts';
import { runInPod, TRANSFER_MS } from './run-in-pod.ts';
import { readSettings } from './settings.ts';
import { openSupply } from './supply.ts';

const ATTENDANT_BYTES = 256 * 2 ** 20;
const USUAL_CPUS = 2;
const DOWNLOADS_AT_ONCE = 4;
const TRIAL: Shape = { volumes: ['/tmp'], memoryBytes: ATTENDANT_BYTES, cpus: 1, seconds: 60 };

interface KubernetesOptions {
  env: NodeJS.ProcessEnv;
  /** Caches that are not worth their transfer. A command finds them empty, and what it adds is dropped. */
  unshared?: readonly string[];
}

interface Checkout {
  /** Commands without forwards take turns in one pod. */
  turns: LimitFunction;
  downloads: LimitFunction;
  kept?: { pod: Pod; rights: string };
}

/** Resolves once a real pod has been seen to be shut in. Only behind a fence can it serve `network`. */
export async function kubernetesSandbox({ env, unshared }: KubernetesOptions): Promise<Sandbox> {
  const settings = readSettings(env);
  const cluster = await openCluster(env, settings.namespace);
  await checkPolicies(cluster, { [ROLE_LABEL]: 'sandbox' });
  await collectPods(cluster);
  const warmPool = await findWarmPool(cluster, settings);
  const supply = openSupply(cluster, settings, warmPool);
  await supply.test(TRIAL).catch(async (error: unknown) => {
    await supply.close();
    throw error;
  });
  const checkouts = new Map<string, Checkout>();

  function take(need: Shape, signal?: AbortSignal): Promise<Pod> {
    signal?.throwIfAborted();
    return new Promise((resolve, reject) => {
      const abort = (): void => reject(signal?.reason);
      signal?.addEventListener('abort', abort);
      supply
        .take(need)
        .then((pod) => (signal?.aborted ? pod.end() : resolve(pod)), reject)
        .finally(() => signal?.removeEventListener('abort', abort));
    });
  }

  async function runIn(pod: Pod, command: SandboxCommand, view: HostView): Promise<CommandResult> {
    // Somebody may have changed the policies since the pod was tested.
    await checkPolicies(cluster, pod.labels);
    return runInPod(pod, command, view, settings.diskBytes);
  }

  /** It may hold a login, so it has a pod in which nothing has run, and nothing will. */
  async function download(command: SandboxCommand): Promise<CommandResult> {
    const view = hostView(command, unshared);
    const pod = await take(shapeFor(command, view), command.signal);
    return runIn(pod, command, view).finally(pod.end);
  }

  async function inTurn(checkout: Checkout, command: SandboxCommand): Promise<CommandResult> {
    const view = hostView(command, unshared);
    const need = shapeFor(command, view);
    const { kept } = checkout;
    // A command can take its pod over, and must gain no other command's private folder or shared cache by that.
    const mayStay = kept?.pod.fits(need) && kept.rights === view.rights;
    if (!mayStay) await kept?.pod.end();
    const pod = kept && mayStay ? kept.pod : await take(need, command.signal);
    checkout.kept = { pod, rights: view.rights };
    return runIn(pod, command, view);
  }

  async function run(command: SandboxCommand): Promise<CommandResult> {
    if (command.network) throw new Error('A pod has no network, only forwards.');
    const checkout = checkouts.get(command.tmp) ?? { turns: pLimit(1), downloads: pLimit(DOWNLOADS_AT_ONCE) };
    checkouts.set(command.tmp, checkout);
    return command.forwards?.length ? checkout.downloads(download, command) : checkout.turns(inTurn, checkout, command);
  }

  return {
    name: 'kubernetes',
    detail: [
      `pods of ${settings.image} in ${settings.namespace}`,
      settings.runtimeClass && `runtime class ${settings.runtimeClass}`,
      warmPool && `warm pool ${warmPool.name}`,
      "the NetworkPolicy stopped a pod's connections to and from another",
    ]
      .filter(Boolean)
      .join('; '),
    isolates: true,
    run,
    async release(tmp) {
      const checkout = checkouts.get(tmp);
      checkouts.delete(tmp);
      await checkout?.turns(() => checkout.kept?.pod.end());
    },
    close: supply.close,
  };
}

function shapeFor({ limits }: SandboxCommand, { volumes }: HostView): Shape {
  return {
    volumes,
    memoryBytes: Math.ceil(limits.memoryBytes) + ATTENDANT_BYTES,
    cpus: limits.cpus ?? USUAL_CPUS,
    seconds: (limits.timeoutMs + 2 * TRANSFER_MS) / 1000,
  };
}
