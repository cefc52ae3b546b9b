import type { WarmPool } from './agent-sandbox.ts';
import type { Cluster } from './cluster.ts';
import { collectPods } from './collect.ts';
import { checkToolchains } from './image.ts';
import { type Order, orderPod, type Pod, receivePod } from './pod.ts';
import type { Shape } from './pod-spec.ts';
import { checkPolicies } from './policies.ts';
import type { Settings } from './settings.ts';
import { warmPods } from './warm-pods.ts';
import { witnesses } from './witnesses.ts';

const TIDY_MS = 60_000;

interface Supply {
  /** A pod that has run nothing, and whose network was seen to be shut. It is never handed out again. */
  take(need: Shape): Promise<Pod>;
  /** Tries the cluster with one pod. */
  test(need: Shape): Promise<void>;
  /** Ends every pod, taken or not. */
  close(): Promise<void>;
}

export function openSupply(cluster: Cluster, settings: Settings, warmPool: WarmPool | undefined): Supply {
  const closing = new AbortController();
  const arrivals = new Set<Promise<Pod>>();

  async function receive(order: () => Promise<Order>): Promise<Pod> {
    closing.signal.throwIfAborted();
    const arrival: Promise<Pod> = order().then(async (placed) => {
      const cancel = (): Promise<void> => placed.cancel().finally(() => arrivals.delete(arrival));
      return receivePod(cluster, settings, { ...placed, cancel }, closing.signal);
    });
    arrivals.add(arrival);
    arrival.catch(() => arrivals.delete(arrival));
    return arrival;
  }
  const jury = witnesses((shape) => receive(() => orderPod(cluster, settings, 'witness', shape)));

  async function start(shape: Shape): Promise<Pod> {
    // A failure shows again in `prove`.
    jury.ready().catch(() => {});
    const pod = await receive(() =>
      warmPool?.suits(shape) ? warmPool.claim(shape) : orderPod(cluster, settings, 'sandbox', shape),
    );
    try {
      await checkPolicies(cluster, pod.labels);
      await Promise.all([jury.prove(pod), checkToolchains(pod)]);
      return pod;
    } catch (error) {
      await pod.end();
      throw error;
    }
  }

  const spares = warmPods(settings.warmPods, start);
  const tidy = (): Promise<unknown> => Promise.allSettled([spares.renew(), collectPods(cluster)]);
  const timer = setInterval(tidy, TIDY_MS).unref();

  return {
    take: (need) => (warmPool?.suits(need) ? start(need) : spares.take(need)),
    test: async (need) => (await start(need)).end(),
    async close() {
      clearInterval(timer);
      closing.abort();
      await Promise.allSettled([...arrivals].map(async (arrival) => (await arrival).end()));
    },
  };
}
