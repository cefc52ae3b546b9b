import type { Agent } from '../agents/agent.ts';
import { DroverError, type Problem } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import type { Repair } from '../model/repair.ts';
import type { Brief } from './brief.ts';
import type { Regressions } from './regressions.ts';
import { describeTrial } from './repair-loop.ts';
import { progressOf, type Trial } from './trial.ts';

/** A patch that a model made earlier, for this row or, with an `id`, for another. */
export interface KnownFix {
  id?: number;
  by: string;
  patch: string;
  noticed?: Finding[];
  /** The row's own fix has been offered to the fleet, and must not come back once it is forgotten. */
  taught?: boolean;
}

/** `mayBuildOn` is false for an edit that needs a person: its progress may be no more than a changed test. */
export type Tried<State> = { summary: string; diff: string } & (
  | { state: State; mayBuildOn: boolean }
  | { problem: Problem }
);

/** Where the rungs above the rules are tried. Like the rules' loop, the ladder knows no git and no gate. */
export interface LadderBench<State extends Trial> {
  regressionsOf(state: State): Promise<Regressions>;
  recall(signature: string): Promise<KnownFix[]>;
  /** Nothing when the patch does not apply, or leads to files that were judged before. */
  replay(state: State, fix: KnownFix): Promise<Tried<State> | undefined>;
  /** While another row repairs the signature, this one waits. `repair` says whether it came to an agent. */
  inTurn(signature: string, repair: () => Promise<boolean>): Promise<void>;
  /** The agent goes on from `best`, and its edit is judged as one with all since `start`. */
  attempt(
    agent: Agent,
    states: { start: State; best: State },
    brief: Pick<Brief, 'regressions' | 'example' | 'earlier'>,
  ): Promise<Tried<State> & { conclude(outcome: string): Promise<void> }>;
  /** The attempts that this change has had, which a restart must not give back. */
  attempts: { read(): Promise<Repair[]>; write(attempts: Repair[]): Promise<void> };
}

export interface Climbed<State> {
  state: State;
  tried: Repair[];
  /** The remembered fixes that are part of the state. */
  used: number[];
  /** Set when an agent made the state green. */
  lesson?: { signature: string; start: State };
  /** Why the row stops, where that is more than its regression. */
  stop?: Problem;
}

const MAX_REPLAYS = 4;

/** Remembered fixes, and then one attempt for each rung, until nothing regresses. */
export async function climb<State extends Trial>(
  bench: LadderBench<State>,
  first: State,
  rungs: readonly Agent[],
): Promise<Climbed<State>> {
  const climbed: Climbed<State> = { state: first, tried: [], used: [] };
  const { tried, used } = climbed;
  let replays = MAX_REPLAYS;

  /** As with rules, a fix that only changes the error stays if a later one builds on it. */
  async function replayed(state: State): Promise<State> {
    if (!state.evidence.regressed) return state;
    const { signature } = await bench.regressionsOf(state);
    for (const fix of await bench.recall(signature)) {
      const result = replays > 0 ? await bench.replay(state, fix) : undefined;
      if (!result) continue;
      replays--;
      const [triedBefore, usedBefore] = [tried.length, used.length];
      const next = soundStateOf(result);
      const progress = next ? progressOf(state, next) : 'none';
      tried.push(entryOf(fix.by, result, progress !== 'none'));
      if (fix.id !== undefined) used.push(fix.id);
      else if (!fix.taught && next?.evidence.regressed === false) climbed.lesson = { signature, start: state };
      const reached = next && progress !== 'none' ? await replayed(next) : state;
      if (progressOf(state, reached) === 'better') return reached;
      for (const undone of tried.slice(triedBefore)) undone.kept = false;
      used.length = usedBefore;
    }
    return state;
  }

  async function attempted(start: State, attempts: Repair[]): Promise<void> {
    const { signature } = await bench.regressionsOf(start);
    const example = (await bench.recall(signature)).find(({ id }) => id !== undefined)?.patch;
    const last = attempts.at(-1);
    let earlier: Brief['earlier'] = last && { result: last.result, diff: '', kept: false };
    for (const agent of rungs.slice(attempts.length)) {
      const best = climbed.state;
      const regressions = await bench.regressionsOf(best);
      const result = await bench.attempt(agent, { start, best }, { regressions, example, earlier });
      const next = soundStateOf(result);
      const kept = next !== undefined && (!next.evidence.regressed || progressOf(best, next) === 'better');
      const entry = entryOf(agent.name, result, kept);
      tried.push(entry);
      await result.conclude(`${kept ? 'Kept' : 'Undone'}. ${entry.result}`);
      if (kept) climbed.state = next;
      if (!climbed.state.evidence.regressed) {
        Object.assign(climbed, { lesson: { signature, start }, stop: undefined });
        return;
      }
      attempts.push({ ...entry, kept: false });
      await bench.attempts.write(attempts);
      if ('problem' in result && result.problem.code !== 'regression') climbed.stop = result.problem;
      earlier = { result: entry.result, diff: result.diff, kept };
    }
  }

  try {
    climbed.state = await replayed(first);
    if (!climbed.state.evidence.regressed) return climbed;
    const attempts = await bench.attempts.read();
    tried.push(...attempts);
    if (attempts.length >= rungs.length) return climbed;
    await bench.inTurn((await bench.regressionsOf(climbed.state)).signature, async () => {
      // The row that held the signature until now may have just taught its fix.
      climbed.state = await replayed(climbed.state);
      if (!climbed.state.evidence.regressed) return false;
      await attempted(climbed.state, attempts);
      return true;
    });
  } catch (error) {
    if (!(error instanceof DroverError)) throw error;
    climbed.stop = error;
  }
  return climbed;
}

function soundStateOf<State extends Trial>(result: Tried<State>): State | undefined {
  if ('problem' in result) return undefined;
  return result.mayBuildOn || !result.state.evidence.regressed ? result.state : undefined;
}

function entryOf(by: string, tried: Tried<Trial>, kept: boolean): Repair {
  const result = 'problem' in tried ? tried.problem.message : describeTrial(tried.state, !kept);
  return { skill: by, kind: 'model', summary: tried.summary, kept, result };
}
