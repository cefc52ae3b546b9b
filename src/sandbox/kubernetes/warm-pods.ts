import type { Pod } from './pod.ts';
import { meets, type Shape } from './pod-spec.ts';

interface WarmPods {
  take(need: Shape): Promise<Pod>;
  /** Replaces those that have ended or grown too old. */
  renew(): Promise<void>;
}

/** One that failed is undefined: whoever finds it starts a pod, and hears why that fails. */
type Spare = Promise<Pod | undefined>;

/** Keeps `count` pods started, shaped like the last that was asked for. */
export function warmPods(count: number, start: (shape: Shape) => Promise<Pod>): WarmPods {
  let usual: Shape | undefined;
  const spares: Spare[] = [];
  const drop = async (spare: Spare | undefined): Promise<void> => (await spare)?.end();
  function refill(shape: Shape): void {
    while (spares.length < count) spares.push(start(shape).catch(() => undefined));
  }

  return {
    async take(need) {
      if (usual && !meets(usual, need)) spares.splice(0).forEach(drop);
      // A checkout's commands differ a little, so a pod has room for all that were seen.
      const volumes = [...new Set([...(usual?.volumes ?? []), ...need.volumes])];
      const shape = { ...need, volumes, seconds: Math.max(need.seconds, usual?.seconds ?? 0) };
      usual = shape;
      const spare = spares.shift();
      const first = spare ?? start(shape);
      refill(shape);
      const pod = await first;
      if (pod?.fits(need)) return pod;
      await pod?.end();
      return start(shape);
    },
    async renew() {
      for (const spare of [...spares]) {
        const isGood = (await spare)?.fits(usual as Shape);
        if (!isGood && spares.includes(spare)) await drop(spares.splice(spares.indexOf(spare), 1)[0]);
      }
      if (usual) refill(usual);
    },
  };
}
