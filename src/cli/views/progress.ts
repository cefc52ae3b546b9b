import { createLogUpdate } from 'log-update';
import type { FleetObserver } from '../../fleet/mover.ts';
import type { Row, Status } from '../../model/row.ts';
import { countsLine } from './summary.ts';
import { nameOf, oneLine, paint, paintStatus } from './text.ts';

export interface Progress extends FleetObserver {
  track(rows: readonly Row[]): void;
  note(text: string): void;
  close(): void;
}

const RESTING: readonly Status[] = ['merged', 'review', 'stuck', 'skipped', 'closed', 'done'];
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 100;
const SHOWN_ROWS = 12;

function moveLine(row: Row): string {
  return [`#${row.id}`, nameOf(row), paintStatus(row.status, process.stderr), row.reason?.code ?? '']
    .join('  ')
    .trimEnd();
}

/** A live view on a terminal, and one plain line for each change of status in a pipe. */
export function openProgress(): Progress {
  // A terminal of no size, as some containers have, would show nothing of the live view.
  return process.stderr.rows > 0 && process.env.TERM !== 'dumb' ? liveProgress() : plainProgress();
}

export function plainProgress(): Progress {
  const write = (line: string): void => void process.stderr.write(`${line}\n`);
  return {
    track() {},
    started() {},
    finished: (before, after) => (before.status === after.status ? undefined : write(moveLine(after))),
    note: (text) => write(oneLine(text)),
    close() {},
  };
}

function liveProgress(): Progress {
  // A hidden cursor would stay hidden after `kill -9`.
  const screen = createLogUpdate(process.stderr, { showCursor: true });
  const statuses = new Map<number, Status>();
  const working = new Map<number, { label: string; since: number }>();
  const draw = (): void => {
    const spinner = paint('cyan', SPINNER.charAt(Math.floor(Date.now() / FRAME_MS) % SPINNER.length), process.stderr);
    const lines = [...working.values()]
      .slice(0, SHOWN_ROWS)
      .map(({ label, since }) => `${spinner} ${label}  ${Math.floor((Date.now() - since) / 1000)}s`);
    screen([...lines, countsLine([...statuses.values()], process.stderr)].join('\n'));
  };
  const keep = (line: string): void => {
    screen.clear();
    process.stderr.write(`${line}\n`);
  };
  const timer = setInterval(draw, FRAME_MS);
  return {
    track(rows) {
      for (const { id, status } of rows) statuses.set(id, status);
    },
    started: (row, stage) =>
      void working.set(row.id, { label: `#${row.id}  ${nameOf(row)}  ${stage}`, since: Date.now() }),
    finished(before, after) {
      working.delete(after.id);
      statuses.set(after.id, after.status);
      if (before.status !== after.status && RESTING.includes(after.status)) keep(moveLine(after));
    },
    note: (text) => keep(oneLine(text)),
    close() {
      clearInterval(timer);
      screen.clear();
    },
  };
}
