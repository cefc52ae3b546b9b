import { createHash } from 'node:crypto';
import type { Board } from '../board/board.ts';
import { type Claim, type Conclusion, WriteRefused } from '../board/claim.ts';
import type { Wait } from '../board/stored-row.ts';
import { unaskedOf } from '../board/unanswered.ts';
import { subjectAfter } from '../board/write-row.ts';
import { DroverError, messageOf, type Problem, saysDiskFull } from '../model/errors.ts';
import { Interrupted, type Outcome, type Question, toQuestion } from '../model/outcome.ts';
import type { Patch, Status } from '../model/row.ts';
import type { StageContext } from '../model/stage.ts';
import type { PollShare } from './poll-share.ts';

export interface StageOptions {
  board: Board;
  signal: AbortSignal;
  dryRun: boolean;
  watch: boolean;
  /** The waits before the retries of a stage that throws. */
  backoffMs: readonly number[];
  polls: PollShare;
}

const HEARTBEAT_MS = 2000;

/** Runs one stage on one row and records what came of it. Throws only when the board itself fails. */
export async function runStage(claim: Claim, options: StageOptions): Promise<void> {
  const began = Date.now();
  const lost = new AbortController();
  const signal = AbortSignal.any([options.signal, lost.signal]);
  const heartbeat = setInterval(() => claim.renew().catch((error) => lost.abort(error)), HEARTBEAT_MS);
  try {
    const context = contextFor(claim, options, signal);
    const conclusion = await (async () => conclude(claim, await claim.stage.run(claim.row, context), options))().catch(
      (error: unknown) => {
        if (error instanceof WriteRefused || signal.aborted) return undefined;
        if (error instanceof Interrupted) return conclude(claim, error.outcome, options);
        return concludeFailure(claim, error, options);
      },
    );
    const wait = conclusion?.wait;
    // A merged row's probes keep their pace, as the breaker rests on them.
    if (wait?.kind === 'rest' && wait.until && claim.row.status !== 'merged')
      wait.until = options.polls.next(wait.until, Date.now() - began);
    if (conclusion) await claim.write(conclusion);
    else if (lost.signal.aborted) throw lost.signal.reason;
  } catch (error) {
    if (!(error instanceof WriteRefused)) throw error;
  } finally {
    clearInterval(heartbeat);
    await claim.release();
  }
}

function contextFor(claim: Claim, { board, dryRun }: StageOptions, signal: AbortSignal): StageContext {
  const { id, migration } = claim.row;
  return {
    signal,
    dryRun,
    approved: (question) => isApproved(claim, toQuestion(question)),
    async save(cells) {
      claim.check(cells);
      await claim.write({ action: 'save', patch: cells });
    },
    board: {
      attach: (content) => board.attach(content),
      attachment: (attachment) => board.attachment(attachment),
      addRow: (row) => board.addRow(migration, row, claim.stage.name, claim.stored.origin),
      awaited: () => board.awaited(id),
      ...board.records(migration),
      lease: (name) => claim.lease(name),
    },
  };
}

/** A question is about the head and base that a person sees with it, which its own cells may bring. */
function hashOf({ stage, stored }: Claim, { about, code, message }: Question, cells: Patch): string {
  const base = cells.base ?? stored.row.base;
  const asked = [stage.name, about ?? [code, message], subjectAfter(stored, cells), base?.commit];
  return createHash('sha256').update(JSON.stringify(asked)).digest('hex');
}

function isApproved(claim: Claim, question: Question, cells: Patch = {}): boolean {
  return question.waivable !== false && (claim.row.approved ?? []).includes(hashOf(claim, question, cells));
}

function conclude(claim: Claim, outcome: Outcome | undefined, { watch }: StageOptions): Conclusion {
  const { stage, row } = claim;
  if (!outcome?.type) {
    throw new DroverError('bad-outcome', `The stage "${stage.name}" must return done, later, review or stuck.`);
  }
  if (outcome.type === 'later') {
    const { awaits, why } = outcome;
    const until = outcome.until.toISOString();
    const wait: Wait = awaits
      ? { kind: 'rest', until: watch ? until : null, why, turn: awaits === 'turn' || undefined }
      : { kind: 'later', until, why };
    return { action: 'wait', patch: {}, wait };
  }
  claim.check(outcome.cells);
  if (outcome.type === 'stuck') return stuckConclusion(claim, outcome.problem, outcome.resumeAt, outcome.cells);
  if (outcome.type === 'review' && !isApproved(claim, outcome.question, outcome.cells)) {
    // A row holds one reason, and a second would lose the first and the status that it resumes at.
    if (row.status === 'review' || row.status === 'stuck') {
      return { action: 'wait', patch: {}, wait: { kind: 'rest', until: null, why: outcome.question.message } };
    }
    const {
      code,
      message,
      recheck,
      next = 'Decide with: drover approve {row}, or drover reject {row}',
    } = outcome.question;
    const question = hashOf(claim, outcome.question, outcome.cells);
    const unasked = unaskedOf(claim.stored, outcome);
    const reason = { code, message, next: forRow(next, claim), resumeAt: row.status, question, recheck, unasked };
    return { action: 'ask', patch: { ...outcome.cells, status: 'review', reason } };
  }
  const until = watch && stage.everyMs ? new Date(Date.now() + stage.everyMs).toISOString() : null;
  return { action: 'write', patch: outcome.cells, wait: { kind: 'rest', until } };
}

function concludeFailure(claim: Claim, error: unknown, { backoffMs }: StageOptions): Conclusion {
  const { name } = claim.stage;
  const message = messageOf(error);
  if (saysDiskFull(message)) {
    const next = 'Free some space, or move DROVER_CACHE, then: drover retry {row}';
    return stuckConclusion(claim, { code: 'disk-full', message: `The disk is full. ${message}`, next });
  }
  if (error instanceof DroverError) return stuckConclusion(claim, error);
  const failures = claim.stored.waits[name]?.failures ?? 0;
  const pause = backoffMs[failures];
  if (pause === undefined) {
    return stuckConclusion(claim, {
      code: 'stage-failed',
      message: `${name} failed ${failures + 1} times: ${message}`,
    });
  }
  const until = new Date(Date.now() + pause).toISOString();
  return { action: 'fail', patch: {}, wait: { kind: 'backoff', until, why: message, failures: failures + 1 } };
}

function stuckConclusion(claim: Claim, problem: Problem, resumeAt?: Status, cells: Patch = {}): Conclusion {
  const { status, reason: earlier } = claim.row;
  // A stage that polls a stuck row must not replace the reason that a person is working from.
  const wait = { kind: 'rest', until: null, why: status === 'stuck' ? problem.message : undefined } as const;
  if (status === 'stuck') return { action: 'fail', patch: {}, wait };
  const next = problem.next ?? 'Mend that.';
  const reason = {
    code: problem.code,
    message: problem.message,
    signature: problem.signature,
    next: forRow(next.includes('drover ') ? next : `${next.replace(/\.$/, '')}, then: drover retry {row}`, claim),
    resumeAt: resumeAt ?? earlier?.resumeAt ?? status,
  };
  return { action: 'stop', patch: { ...cells, status: 'stuck', reason }, wait };
}

/** Code far from the board writes `{row}` in its advice. */
function forRow(advice: string, claim: Claim): string {
  return advice.replaceAll('{row}', String(claim.row.id));
}
