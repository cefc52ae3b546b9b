import type { Board } from '../../board/board.ts';
import { ANSWERS } from '../../board/notebook.ts';
import type { StoredRun } from '../../board/runs.ts';
import type { Ownership } from '../../integrations/owners/index.ts';
import type { Answer } from '../../migration/step-context.ts';
import { DroverError } from '../../model/errors.ts';
import type { Row } from '../../model/row.ts';
import { WATCHING, type Watching } from '../../stages/after/watch.ts';
import { OWNERSHIP } from '../../stages/owners.ts';
import { isJob } from '../../verify/ci-standing.ts';
import { findRow } from '../find-row.ts';
import { withBoard } from '../settings.ts';
import { listed } from '../views/listed.ts';
import { rowPage } from '../views/row-page.ts';
import { transcriptLines } from '../views/spend.ts';
import { paint, plain, print } from '../views/text.ts';

const textOf = async (board: Board, id: string): Promise<string> =>
  new TextDecoder().decode(await board.attachment(id));

interface ShowFlags {
  json?: boolean;
  log?: string;
  transcript?: boolean;
}

export function show(name: string, { json, log, transcript }: ShowFlags): Promise<void> {
  return withBoard(async (board) => {
    const stored = await board.row(await findRow(board, name));
    const { row } = stored;
    if (log !== undefined) return printLogs(board, row, log);
    const runs = await board.runs.of(row.id);
    if (transcript && !json) return printTranscripts(board, row, runs);
    const notebook = board.notebook(row.id);
    const answers = (await notebook.read<Record<string, Answer>>(ANSWERS)) ?? {};
    const [ownership, watching] = [await notebook.read<Ownership>(OWNERSHIP), await notebook.read<Watching>(WATCHING)];
    const diff = row.change ? await textOf(board, row.change.diff) : null;
    const [awaited, events] = [await board.awaited(row.id), await board.events(row.id)];
    if (!json) return print(...rowPage({ ...stored, diff, awaited, events, runs, answers, ownership, watching }));

    const { id, migration, target, key, kind, status, reason, ...cells } = row;
    const waitsFor = awaited.map((other) => other.id);
    const withTranscript = async (run: StoredRun) => ({ ...run, transcript: await board.runs.transcript(run.id) });
    const page = { ...listed(row), key, kind, next: reason?.next ?? null, cells, waitsFor, diff, events, answers };
    print(
      JSON.stringify(
        {
          ...page,
          readings: watching?.readings,
          runs: transcript ? await Promise.all(runs.map(withTranscript)) : runs,
        },
        null,
        2,
      ),
    );
  });
}

async function printTranscripts(board: Board, { id }: Row, runs: readonly StoredRun[]): Promise<void> {
  if (runs.length === 0) print(`No agent has worked on row ${id}.`);
  for (const run of runs) print(...transcriptLines(run, await board.runs.transcript(run.id)));
}

async function printLogs(board: Board, { id, baseline, evidence, checks }: Row, gate: string): Promise<void> {
  const second = checks?.gates.find(({ name }) => name === gate);
  const sides = Object.entries({
    'before the change': baseline?.gates.find(({ name }) => name === gate),
    'after the change': evidence?.gates.find(({ name }) => name === gate)?.after,
    'on the base commit': isJob({ name: gate }) ? second?.before : undefined,
    'on a fresh checkout': second?.after,
  });
  if (sides.every(([, run]) => !run)) {
    const names = [...(baseline?.gates ?? []), ...(checks?.gates.filter(isJob) ?? [])]
      .map(({ name }) => name)
      .join(', ');
    throw new DroverError('unknown-gate', `Row ${id} has run no gate named "${gate}".`, names && `It has: ${names}.`);
  }
  for (const [side, run] of sides) {
    if (run) print(paint('bold', plain(`== ${run.command}, ${side} ==`)), plain(await textOf(board, run.log)));
  }
}
