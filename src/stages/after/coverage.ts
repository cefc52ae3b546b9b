import type { Reading } from '../../integrations/probes/index.ts';

/** How much of a watch the probes have really seen. The times are in milliseconds. */
export interface Coverage {
  lastAt: number;
  unseenMs: number;
  rounds: number;
  /** Rounds in which some probe was not healthy. */
  troubled: number;
}

interface Window {
  from: number;
  to: number;
  everyMs: number;
}

/** A busy run may be this late with a reading. */
const MIN_GAP_MS = 120_000;
const MAX_TROUBLED_SHARE = 0.1;

export function withRound(
  earlier: Coverage | undefined,
  window: Window,
  at: number,
  probed: readonly Reading[],
): Coverage {
  const { lastAt = window.from, unseenMs = 0, rounds = 0, troubled = 0 } = earlier ?? {};
  const isGap = at - lastAt > Math.max(3 * window.everyMs, MIN_GAP_MS);
  return {
    ...{ lastAt: at, rounds: rounds + 1 },
    unseenMs: unseenMs + (isGap ? Math.max(Math.min(at, window.to) - lastAt, 0) : 0),
    troubled: troubled + (probed.some(({ state }) => state !== 'healthy') ? 1 : 0),
  };
}

/** Why a last reading that is healthy does not speak for the whole watch, if it does not. */
export function doubtAbout({ unseenMs, rounds, troubled }: Coverage, { from, to }: Window): Reading | undefined {
  const says = (detail: string): Reading => ({ name: 'The probes', state: 'unknown', detail });
  if (unseenMs > (to - from) / 2) return says('Drover was not running for most of the watch.');
  const flaps = troubled > Math.max(1, rounds * MAX_TROUBLED_SHARE);
  return flaps ? says(`${troubled} of ${rounds} readings were not healthy.`) : undefined;
}
