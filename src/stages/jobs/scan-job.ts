import { ForgeBusy } from '../../forges/forge.ts';
import { DroverError } from '../../model/errors.ts';
import { done, later, stuck } from '../../model/outcome.ts';
import type { Row } from '../../model/row.ts';
import { defineStage, type Stage, type StageContext } from '../../model/stage.ts';
import { locateCommits } from '../../scan/locate.ts';
import { reasonOf } from '../../scan/markdown.ts';
import { type ScanOptions, type ScanSettings, scanOptionsSchema } from '../../scan/options.ts';
import { scan } from '../../scan/scan.ts';
import { adviserFor } from '../adviser.ts';
import { storedPause } from '../rollout/breaker.ts';
import type { Services } from '../services.ts';
import { DELIVERIES, type JobReport, type JobRequest, LOCATED, REPORT, requestOf, STARTS, TRIES } from './job.ts';
import { type Teller, tellPending } from './tell-forge.ts';

interface JobMeans extends Pick<Services, 'crew' | 'board'>, Teller {
  /** Opened for the first job, so that a server which gets none needs no sandbox. */
  machinery(): Promise<Pick<Services, 'workspace' | 'ecosystem' | 'parts'>>;
  /** The operator's, for what a request has no field. */
  options: ScanOptions;
  /** Trials at a time, in one job. */
  trials: number;
}

/** A job that takes the server down with it must not do so for ever. */
const MAX_CRASHES = 5;
const PAUSED_MS = 10_000;

export function scanJob(means: JobMeans): Stage {
  return defineStage({
    name: 'scan',
    picks: { status: 'queued' },
    writes: ['status', STARTS, LOCATED, REPORT, TRIES, ...DELIVERIES],
    async run(row, context) {
      if (await storedPause(context.board)) return later(PAUSED_MS, 'Scan jobs are paused.');
      const crashes = Number(row[STARTS] ?? 0);
      const afresh = Object.fromEntries([LOCATED, REPORT, TRIES, ...DELIVERIES].map((cell) => [cell, null]));
      if (crashes >= MAX_CRASHES) {
        const message = `The server died ${crashes} times while this job ran.`;
        return stuck('interrupted', message, { cells: { [STARTS]: null }, next: 'drover retry {row}' });
      }
      await context.save({ ...afresh, [STARTS]: crashes + 1 } as never);
      try {
        const report = await work(row, context as StageContext, means);
        return done({
          status: 'done',
          reason: reasonOf(report),
          [REPORT]: await context.board.attach(JSON.stringify(report)),
          [STARTS]: null,
        });
      } catch (error) {
        await context.save({ [STARTS]: 0 } as never);
        if (error instanceof ForgeBusy && error.until) return later(error.until, error.message);
        throw error;
      }
    },
  });
}

async function work(row: Row, { save, signal, dryRun }: StageContext, means: JobMeans): Promise<JobReport> {
  const { hosts, crew, board, options, trials } = means;
  const asked = requestOf(row);
  const machinery = await means.machinery();
  await hosts.place(row.target);
  const mirror = machinery.workspace.mirror(row.target, signal);
  const named = {
    // Callers send "main" where they mean the default branch.
    ...{ branch: asked.branch_name, orDefault: asked.branch_name === 'main', commit: asked.commit_sha ?? undefined },
    pull: asked.pr_number ? { number: asked.pr_number, provider: asked.git_provider } : undefined,
  };
  const settings = settingsOf(asked, options);
  const located = await within(settings.timeoutSeconds, signal, (limited) =>
    locateCommits(machinery.workspace.mirror(row.target, limited), named, hosts.of(row.target)),
  );
  await save({ [LOCATED]: located });
  if (!dryRun) await tellPending({ ...row, [LOCATED]: located }, means);

  const request = { mirror, signal, ...located };
  const adviser = adviserFor({ ...machinery, crew, board }, row, request);
  const tools = { ...machinery, hosts, adviser, gates: {}, secrets: crew.secrets, concurrency: trials, note() {} };
  const report = await scan(request, settings, tools);
  return { ...report, repo_url: asked.repo_url, job_id: row.key };
}

/** A host that answers a byte at a time must not keep a job's place for ever. */
async function within<T>(seconds: number, signal: AbortSignal, fetch: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const timeUp = new AbortController();
  const late = new DroverError('fetch-timeout', `The repository was not fetched in ${seconds} seconds.`);
  const timer = setTimeout(() => timeUp.abort(late), seconds * 1000);
  return fetch(AbortSignal.any([signal, timeUp.signal])).finally(() => clearTimeout(timer));
}

function settingsOf(asked: JobRequest, options: ScanOptions): ScanSettings {
  const { threshold, quick, bisect, timeoutSeconds } = options;
  return scanOptionsSchema.parse({
    ...{ threshold, quick, bisect, timeoutSeconds, mode: asked.mode, includePrerelease: asked.include_prerelease },
    ...{ excludeDeps: asked.exclude_deps, checkDeps: asked.check_deps, maxDeps: Math.min(asked.max_deps, 1000) },
    ecosystems: asked.ecosystems?.length ? [...new Set(asked.ecosystems)] : undefined,
  });
}
