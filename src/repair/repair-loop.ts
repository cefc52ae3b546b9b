import { messageOf, saysDiskFull } from '../model/errors.ts';
import { FIX_KINDS, type Repair } from '../model/repair.ts';
import type { Skill } from './read-skill.ts';
import type { Fix } from './rule.ts';
import { keyError } from './signature.ts';
import { progressOf, skillsFor, type Trial } from './trial.ts';

export interface Offer {
  skill: Skill;
  fix: Fix;
}

/** Where fixes are made and judged. The loop itself knows no git and no gate. */
export interface Workbench<State extends Trial> {
  skills: readonly Skill[];
  plan(state: State, skill: Skill): Promise<Fix[]>;
  /** Nothing when the fix leads to files that were judged before. */
  apply(state: State, offer: Offer): Promise<(() => Promise<State>) | undefined>;
  signal: AbortSignal;
}

interface Repaired<State> {
  state: State;
  tried: Repair[];
}

const KIND_ORDER = Object.keys(FIX_KINDS);
/** Planning and applying cost far less than the gates, and are bounded too. */
const OFFERS_PER_TRIAL = 4;

/** Applies rules for as long as they help, and runs the gates `maxTrials` times at most. */
export async function repair<State extends Trial>(
  bench: Workbench<State>,
  first: State,
  maxTrials: number,
): Promise<Repaired<State>> {
  const tried: Repair[] = [];
  const left = { trials: maxTrials, offers: maxTrials * OFFERS_PER_TRIAL };

  /** A rule that fails costs its own try, and not the row's evidence. */
  async function guarded<Result>(entry: Omit<Repair, 'kept' | 'result'>, work: () => Promise<Result>) {
    return work().catch((error: unknown) => {
      bench.signal.throwIfAborted();
      if (saysDiskFull(messageOf(error))) throw error;
      tried.push({ ...entry, kept: false, result: messageOf(error).split('\n').slice(0, 3).join(' ') });
      return undefined;
    });
  }

  async function offersFor(state: State): Promise<Offer[]> {
    const offers: Offer[] = [];
    for (const skill of skillsFor(state, bench.skills)) {
      const fixes = await guarded({ skill: skill.name, summary: 'The rule failed' }, () => bench.plan(state, skill));
      offers.push(...(fixes ?? []).map((fix) => ({ skill, fix })));
    }
    return offers.sort((a, b) => KIND_ORDER.indexOf(a.fix.kind) - KIND_ORDER.indexOf(b.fix.kind));
  }

  /** The best state that can be reached from this one. Undoing a fix is going on from the state before it. */
  async function improve(state: State): Promise<State> {
    for (const offer of left.trials > 0 ? await offersFor(state) : []) {
      if (left.trials === 0 || left.offers-- <= 0) break;
      const entry = { skill: offer.skill.name, kind: offer.fix.kind, summary: offer.fix.summary };
      const judge = await guarded(entry, () => bench.apply(state, offer));
      if (!judge) continue;
      left.trials--;
      const next = await guarded(entry, judge);
      if (!next) continue;

      const progress = progressOf(state, next);
      const start = tried.length;
      tried.push({ ...entry, kept: true, result: describeTrial(next, progress === 'none') });
      const reached = progress === 'none' ? next : await improve(next);
      if (progress === 'better' || progressOf(state, reached) === 'better') return reached;
      for (const undone of tried.slice(start)) undone.kept = false;
    }
    return state;
  }

  return { state: await improve(first), tried };
}

export function describeTrial({ evidence, newOutput }: Trial, useless: boolean): string {
  if (!evidence.regressed) return useless ? 'The findings remain.' : 'Nothing regresses.';
  const error = keyError(newOutput.split('\n'))?.text;
  return `${useless ? 'It did not help' : 'A regression remains'}${error ? `: ${error.slice(0, 200)}` : '.'}`;
}
