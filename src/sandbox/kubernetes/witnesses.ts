import { setTimeout as delay } from 'node:timers/promises';
import { DroverError } from '../../model/errors.ts';
import type { Pod } from './pod.ts';
import type { Shape } from './pod-spec.ts';

/** The policy for witnesses in deploy/kubernetes names it too. */
const PORT = 7421;
/** Witnesses listen here too, and no policy allows it. */
const SHUT_PORT = 7422;
/** Long enough for a lost SYN to be sent again. */
const WITHIN_MS = 1500;
/** A network plugin may apply a policy some time after the pod has started. */
const SETTLE_MS = 15_000;
const RETRY_MS = 250;

const SHAPE: Shape = { volumes: [], memoryBytes: 128 * 2 ** 20, cpus: 1, seconds: 12 * 3600 };
const STILL_NEEDED: Shape = { ...SHAPE, seconds: 600 };

interface Witnesses {
  /** Makes sure that both run, so that they start beside the pod that they will test. */
  ready(): Promise<unknown>;
  /** Throws unless the pod's traffic is seen to be stopped both ways. The pod must have run nothing yet. */
  prove(pod: Pod): Promise<void>;
}

/**
 * Two pods that the policies let talk to any pod of the namespace. Only a sandbox pod's own policy can then stop its
 * calls to them and theirs to it. Between themselves one port must work and the next must not, which shows that such a
 * call can succeed, and that it is policy that stops one.
 */
export function witnesses(start: (shape: Shape) => Promise<Pod>): Witnesses {
  const [first, second] = [lasting(start), lasting(start)];
  const ready = (): Promise<[Pod, Pod]> => Promise.all([first(), second()]);
  return {
    ready,
    async prove(pod) {
      const [one, other] = await ready();
      await pod.link.ask('listen', { port: PORT });
      for (const deadline = Date.now() + SETTLE_MS; ; await delay(RETRY_MS)) {
        const [leaves, enters, strays, ...controls] = await Promise.all([
          ...[reaches(pod, one), reaches(other, pod), reaches(other, one, SHUT_PORT)],
          ...[reaches(other, one), reaches(pod, pod)],
        ]);
        const leaks = [
          leaves && 'a sandbox pod connected to another pod',
          enters && 'a sandbox pod took a connection',
          strays && 'a witness connected to a port that no policy allows',
        ].flatMap((leak) => leak || []);
        if (leaks.length === 0 && controls.every(Boolean)) return;
        if (Date.now() > deadline) throw refusal(leaks);
      }
    },
  };
}

async function reaches(from: Pod, to: Pod, port = PORT): Promise<boolean> {
  return (await from.link.ask('reaches', { host: to.address, port, withinMs: WITHIN_MS })) !== false;
}

/** One witness, replaced when it has ended or is about to. */
function lasting(start: (shape: Shape) => Promise<Pod>): () => Promise<Pod> {
  let current: Promise<Pod | undefined> = Promise.resolve(undefined);
  return () => {
    const next = current.then(async (pod) => {
      if (pod?.fits(STILL_NEEDED)) return pod;
      await pod?.end();
      const fresh = await start(SHAPE);
      for (const port of [PORT, SHUT_PORT]) await fresh.link.ask('listen', { port });
      return fresh;
    });
    current = next.catch(() => undefined);
    return next;
  };
}

function refusal(leaks: string[]): DroverError {
  if (leaks.length > 0) {
    const message = `The deny-all NetworkPolicy is not enforced: ${leaks.join(', and ')}.`;
    return new DroverError(
      'sandbox-unsafe',
      message,
      'Use a network plugin that enforces it, such as Calico or Cilium.',
    );
  }
  const message = 'The NetworkPolicy cannot be shown to be enforced: a connection that is allowed fails too.';
  return new DroverError('sandbox-unsafe', message, 'Apply the policy "witnesses" of deploy/kubernetes/sandbox.yaml.');
}
