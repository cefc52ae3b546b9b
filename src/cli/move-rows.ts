import { availableParallelism } from 'node:os';
import type { Board } from '../board/board.ts';
import { thisProcess } from '../board/holder.ts';
import { CAPS } from '../board/ledger.ts';
import type { Scope } from '../board/scope.ts';
import { accompanied, whyUnheard } from '../fleet/companion.ts';
import { TAKEN_OVER } from '../fleet/follow.ts';
import { Herald } from '../fleet/herald.ts';
import type { FleetObserver } from '../fleet/mover.ts';
import { runFleet } from '../fleet/run-fleet.ts';
import { type Shift, workShift } from '../fleet/shift.ts';
import { NEWS_KINDS, type NewsKind, openChat } from '../integrations/chat/index.ts';
import { flawOf } from '../integrations/probes/index.ts';
import { DEFAULT_MAX_RISK, defineMigration, languagesOf } from '../migration/definition.ts';
import { DroverError } from '../model/errors.ts';
import type { Risk } from '../model/finding.ts';
import { admitting } from '../stages/admission.ts';
import { Lookout } from '../stages/forge/lookout.ts';
import { pipeline } from '../stages/pipeline.ts';
import { pauseOf } from '../stages/rollout/breaker.ts';
import { Census } from '../stages/rollout/census.ts';
import { openCompanions } from './companions.ts';
import { type CrewFlags, openCrew } from './crew.ts';
import { type HabitFlags, withHabitFlags } from './habit-flags.ts';
import { type Homes, openHosts, placeTargets } from './hosts.ts';
import { refuseToDropGuards } from './load-migration.ts';
import { type MachineryFlags, withMachinery } from './machinery.ts';
import { type Errand, givesOrder, reachOf, takeScope } from './reach.ts';
import { skillLibrary } from './skills.ts';
import { termsOf } from './terms.ts';
import type { Progress } from './views/progress.ts';

export interface RunFlags extends MachineryFlags, CrewFlags, HabitFlags {
  autoMerge?: boolean;
  dryRun?: boolean;
  watch?: boolean;
  maxRisk?: Risk;
  concurrency?: number;
  /** Seconds. */
  poll?: number;
  workers?: boolean;
  detach?: boolean;
}

export interface Run extends Errand {
  flags: RunFlags;
  /** For a worker, which serves an order that another process has placed. */
  shift?: Shift;
}

const MIN_POLL_MS = 15_000;
/** 500 pull requests are looked at every five minutes, which is what GitHub's limits have room for. */
const POLL_MS_PER_HOSTED_ROW = 600;

export const defaultConcurrency = (): number => Math.min(Math.max(availableParallelism(), 2), 8);

/** Wires a run's adapters together, and moves its rows. */
export async function moveRows(board: Board, run: Run, progress: Progress, signal: AbortSignal): Promise<Scope> {
  const { record, notes, flags, only, shift } = run;
  const migration = defineMigration(withHabitFlags(run.migration, flags));
  const { name } = migration;
  const { env } = process;
  const terms = termsOf(record, flags);
  const { involved, allowed } = await reachOf(board, run);
  const reachable = [...involved, ...allowed];
  if (!shift) await refuseToDropGuards(board, record);
  for (const flaw of (migration.watch?.probes ?? []).flatMap((probe) => flawOf(probe, env) ?? [])) {
    if (!flags.dryRun) throw new DroverError('probe-unreadable', flaw);
    progress.note(flaw);
  }
  const chat = openChat(migration.notify, env);
  const isHeard = (kind: NewsKind): boolean =>
    [[], Object.keys(migration.notify?.owners ?? {})].some(
      (owners) => chat.recipientsOf({ id: '', kind, migration: name, target: '', text: '', owners }).length > 0,
    );
  for (const note of [...notes, ...chat.notes]) progress.note(note);
  const crew = await openCrew(run, flags, progress.note);
  const hasAgents = crew.agents.length > 0 || crew.judge !== undefined;
  const observer: FleetObserver = {
    started(row, stage) {
      progress.started(row, stage);
      crew.spans.started(row, stage);
    },
    finished(before, after) {
      progress.finished(before, after);
      crew.spans.finished(after);
    },
  };
  const { tenure } = board;
  const hosts = openHosts(signal, { commons: board.commons, beforeWrite: tenure.vouch });
  // Git asks for its credentials just before each push.
  const authorize: typeof hosts.authorize = (source) => tenure.vouch().then(() => hosts.authorize(source));
  let homes: Homes = {};
  async function place(some: readonly { target: string }[]): Promise<void> {
    const { seen, remember } = await placeTargets(hosts, board, name, some, homes);
    homes = seen;
    await remember();
  }
  const needs = { flags, hosts: { authorize }, hasAgents, signal, targets: reachable, note: progress.note };

  return withMachinery(
    { ...needs, signs: migration.pullRequest?.sign, languages: languagesOf(migration) },
    async (machinery) => {
      const { workspace, ecosystem, parts } = machinery;
      // A Node or a token that cannot be had is one problem with the set-up, not one for each row.
      if (migration.node?.to) await ecosystem.resolve(migration.node.to);
      // Remembered before any row exists, so that no other process takes one for a plain remote.
      await place(reachable);
      const hosted = involved.filter(({ target }) => hosts.of(target)).length;
      const pollMs = flags.poll ? flags.poll * 1000 : Math.max(MIN_POLL_MS, hosted * POLL_MS_PER_HOSTED_ROW);
      const census = new Census(board, name);
      const { concurrency = defaultConcurrency(), dryRun = false, watch = false } = flags;
      const { note: warn } = progress;
      const wiring = { board, migration, hosts, allowed, env, dryRun, watch, note: warn, mask: crew.secrets.mask };
      const companions = only
        ? []
        : await openCompanions({ ...wiring, joins: shift !== undefined, pollMs: flags.poll && pollMs });
      const ownStages = pipeline({
        ...{ migration, workspace, ecosystem, parts, board, crew, hosts, census, pollMs, env },
        policy: {
          autoMerge: flags.autoMerge ?? migration.merge?.auto ?? false,
          maxRisk: flags.maxRisk ?? migration.merge?.maxRisk ?? DEFAULT_MAX_RISK,
        },
        skills: skillLibrary(run.skills, progress.note),
        lookout: new Lookout(hosts, pollMs),
        tellsReleases: isHeard('released'),
        whyUnheard: (row) => whyUnheard(row, { companions, signal }),
      });
      const scope = shift ? { migration: name } : await takeScope(board, run, terms);
      const post = givesOrder(board, run) ? { terms, worker: thisProcess(), hash: record.hash } : undefined;
      if (!only) await board.setRecord(name, CAPS, crew.caps);
      const rows = (await board.list(scope)).map(({ row }) => row);
      // A row may go by another spelling of its repository than the one that was named.
      await place(rows);

      const admit = async (target: string): Promise<void> => {
        machinery.checkSandboxFor(target);
        await place([{ target }]);
      };
      const admitted = [...rows, ...allowed].map(({ target }) => target);
      const stages = admitting(ownStages, { admitted, admit, pollMs, warn, declines: shift !== undefined });
      const move = async (): Promise<void> => {
        progress.track((await board.list(scope)).map(({ row }) => row));
        const loop = { board, scope, stages, concurrency, dryRun, watch, signal, observer, post };
        const moving = shift ? workShift(loop, shift) : runFleet(loop);
        const tells = !dryRun && NEWS_KINDS.some(isHeard);
        return tells ? new Herald({ board, migration, census, chat, warn }).during(moving, signal) : moving;
      };
      await accompanied(() => board.asLoop(name, () => board.reserving(only ?? [], move)), {
        companions,
        signal,
        warn,
        leads: shift?.leads,
      });
      if (post && !shift && !(await board.orders.stands(terms))) warn(TAKEN_OVER);
      // The last row to fail may have tripped the breaker with no other row left to notice.
      if (!dryRun) await pauseOf({ migration, census }, board.records(name));
      return scope;
    },
  ).finally(() => crew.spans.close());
}
