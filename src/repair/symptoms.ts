import { stripVTControlCharacters } from 'node:util';
import type { GateComparison, GateSummary } from '../model/evidence.ts';
import type { Attachments } from '../model/stage.ts';
import { isRegression } from '../verify/compare.ts';

/** How a regression shows, whichever gate, CI job or deployment it comes from. */
export interface Symptoms {
  output: string;
  /** Only the lines that the baseline did not print: what failed before is not this change's business. */
  newOutput: string;
}

/** A line that stands between one test's message, or one gate's log, and the next. */
export const PAGE_BREAK = '\n\f\n';

const MAX_LOG_CHARACTERS = 200_000;
const MAX_LINE_LENGTH = 1000;

export async function symptomsOf(gates: readonly GateComparison[], attachments: Attachments): Promise<Symptoms> {
  const logOf = async (gate: GateSummary | undefined): Promise<string> =>
    gate ? new TextDecoder().decode(await attachments.attachment(gate.log)) : '';
  const parts: Symptoms[] = [];
  for (const { tests, before, after } of gates.filter(isRegression)) {
    // A reporter may print nothing of a failure that the probe saw.
    const messages = tests.flatMap((test) => (test.class === 'regressed' ? (test.message ?? []) : []));
    // A test that was never found prints nothing at all.
    const lost = tests.filter((test) => test.class === 'vanished' || test.class === 'newly-skipped');
    const silent =
      after?.exitCode === 0 && lost.map(({ id }) => `No longer runs (${before?.runners}): ${id}`).join('\n');
    parts.push(
      symptomsIn([...(silent ? [silent] : []), ...messages, await logOf(after)].join(PAGE_BREAK), await logOf(before)),
    );
  }
  const joined = (field: keyof Symptoms): string => parts.map((part) => part[field]).join(PAGE_BREAK);
  return { output: joined('output'), newOutput: joined('newOutput') };
}

export function symptomsIn(log: string, baselineLog: string): Symptoms {
  const shapeOf = (line: string): string => line.replace(/\d+/g, '0').trim();
  const known = new Set(linesOf(baselineLog).map(shapeOf));
  const lines = linesOf(clipped(log));
  return { output: lines.join('\n'), newOutput: lines.filter((line) => !known.has(shapeOf(line))).join('\n') };
}

function clipped(log: string): string {
  const half = MAX_LOG_CHARACTERS / 2;
  return log.length > MAX_LOG_CHARACTERS ? `${log.slice(0, half)}\n${log.slice(-half)}` : log;
}

function linesOf(log: string): string[] {
  return stripVTControlCharacters(log)
    .split(/\r?\n/)
    .map((line) => line.slice(0, MAX_LINE_LENGTH));
}
