import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import type { Board } from '../board/board.ts';
import type { FleetObserver } from '../fleet/mover.ts';
import { runFleet } from '../fleet/run-fleet.ts';
import { listedHosts } from '../integrations/network/admit.ts';
import { HostList } from '../integrations/network/host-list.ts';
import { messageOf } from '../model/errors.ts';
import { sendCallback } from '../stages/jobs/callback.ts';
import { delivery, ENDED } from '../stages/jobs/delivery.ts';
import { SCAN_JOBS } from '../stages/jobs/job.ts';
import { scanJob } from '../stages/jobs/scan-job.ts';
import { sendComment, sendStatus } from '../stages/jobs/tell-forge.ts';
import type { Guard } from '../workspace/guarded-transfer.ts';
import { callbackSecret } from './callback-secret.ts';
import { openCrew } from './crew.ts';
import { openHosts } from './hosts.ts';
import { type Machinery, withMachinery } from './machinery.ts';
import type { RunFlags } from './move-rows.ts';
import { type ScanFlags, scanOptionsIn } from './scan-flags.ts';
import type { Progress } from './views/progress.ts';

export interface JobFlags extends RunFlags, ScanFlags {
  scans?: number;
  url?: URL;
}

const TRIALS_AT_ONCE = 2;
const DELIVERIES_AT_ONCE = 16;

/** Runs the scan jobs on the board, and sends their results, until the signal fires. */
export async function runScanJobs(board: Board, flags: JobFlags, progress: Progress, stop: AbortSignal): Promise<void> {
  const failed = new AbortController();
  const signal = AbortSignal.any([stop, failed.signal]);
  const list = new HostList(process.env, 'DROVER_ALLOWED_HOSTS');
  const admit = listedHosts(list);
  const hosts = openHosts(signal);
  const { note } = progress;
  const crew = await openCrew({ migration: { name: SCAN_JOBS, steps: [] }, dir: process.cwd() }, flags, note);

  const ended = new AbortController();
  let [opening, closed]: [Promise<Machinery>?, Promise<unknown>?] = [];
  function machinery(): Promise<Machinery> {
    opening ??= new Promise<Machinery>((resolve, reject) => {
      const guard: Guard = async () => (await import('../integrations/network/proxy.ts')).openProxy(admit);
      const needs = { flags, hosts, guard, note, signal, targets: [], fenced: flags.sandbox !== 'none' };
      closed = withMachinery(needs, async (opened) => {
        resolve(opened);
        if (!ended.signal.aborted) await once(ended.signal, 'abort');
      }).catch((error: unknown) => {
        opening = undefined;
        reject(error);
      });
    });
    return opening;
  }
  if (list.hosts.length > 0) {
    await callbackSecret();
    if (board.listen && !process.env.DROVER_CALLBACK_SECRET?.trim()) {
      note('Each server of this board signs callbacks with a key of its own. Give all one DROVER_CALLBACK_SECRET.');
    }
    machinery().catch((error) => note(`Scan jobs will fail. ${messageOf(error)}`));
  }

  const teller = { hosts, publicUrl: flags.url };
  const dispatcher = { mask: crew.secrets.mask, warn: note };
  const scanning = scanJob({
    ...teller,
    board,
    crew,
    machinery,
    options: scanOptionsIn(flags),
    trials: TRIALS_AT_ONCE,
  });
  const delivering = [
    delivery('commitStatus', sendStatus(teller), dispatcher),
    delivery('comment', sendComment(teller), dispatcher),
    delivery('callback', sendCallback({ admit, secret: callbackSecret }), dispatcher),
  ];
  const observer: FleetObserver = {
    started: (row, stage) => crew.spans.started(row, stage),
    finished(before, after) {
      progress.finished(before, after);
      crew.spans.finished(after);
    },
  };
  const { scans = Math.min(Math.max(availableParallelism() >> 1, 2), 8), dryRun = false } = flags;
  const fleet = { board, signal, dryRun, watch: true };
  // Two loops, so that neither a long scan nor a slow receiver holds up the other's rows.
  const loops = [
    {
      scope: { migration: SCAN_JOBS, statuses: ['queued' as const] },
      stages: [scanning],
      concurrency: scans,
      observer,
    },
    { scope: { migration: SCAN_JOBS, statuses: ENDED }, stages: delivering, concurrency: DELIVERIES_AT_ONCE },
  ];
  await board.asLoop(SCAN_JOBS, async () => {
    await Promise.all(loops.map((loop) => runFleet({ ...fleet, ...loop }).catch((error) => failed.abort(error))));
  });
  ended.abort();
  await Promise.all([closed, crew.spans.close()]);
  failed.signal.throwIfAborted();
}
