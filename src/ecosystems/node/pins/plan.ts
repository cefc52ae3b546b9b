import { posix } from 'node:path';
import type { Finding } from '../../../model/finding.ts';
import { EDITED_FORMATS, REPORTED_FORMATS } from './formats/all.ts';
import { dropsCallbacks, findCallbackHandlers } from './lambda-handlers.ts';
import { syncLockfileEngines } from './lockfile-engines.ts';
import { askPerson } from './moves.ts';
import type { PinSource, Splice } from './pin.ts';
import { type ScannedFile, scan } from './scan.ts';
import { applySplices } from './splice.ts';
import { lineOf, lineStarts } from './syntax/lines.ts';
import { parseTarget, type Target } from './target.ts';

interface PinPlan {
  /** The whole new text of each file that changes, with its BOM. */
  edits: { path: string; text: string }[];
  findings: Finding[];
  /** A dependency's range moved, so the root lockfile must be refreshed. */
  dependenciesChanged: boolean;
}

/** Plans the move of every Node pin to `version`, the exact Node that is verified. Writes nothing. */
export async function planPins(source: PinSource, { version }: { version: string }): Promise<PinPlan> {
  const target = parseTarget(version);
  const scanned = await scan(source, [...EDITED_FORMATS, ...REPORTED_FORMATS]);
  const moved = scanned.files.map((file) => ({ ...moveFile(file, target), file }));
  const changed = moved.filter(({ file, text }) => text !== file.text);
  const lockfiles = await syncLockfileEngines(
    source,
    changed
      .filter(({ file }) => posix.basename(file.path) === 'package.json')
      .map(({ file, text }) => ({ path: file.path, before: file.text, after: text })),
  );
  const handlers = changed.some(({ text }) => dropsCallbacks(text)) ? await findCallbackHandlers(source) : [];
  return {
    edits: [...changed.map(({ file, text }) => ({ path: file.path, text: file.bom + text })), ...lockfiles.edits],
    findings: [...scanned.findings, ...moved.flatMap(({ findings }) => findings), ...lockfiles.findings, ...handlers],
    dependenciesChanged: changed.some(({ dependenciesChanged }) => dependenciesChanged),
  };
}

function moveFile(file: ScannedFile, target: Target) {
  const starts = lineStarts(file.text);
  const claimed = new Map<number, Splice>();
  const findings = new Map<string, Finding>();
  let dependenciesChanged = false;
  for (const pin of file.pins) {
    let move = pin.move(target);
    // Pins that share a variable or a matrix ask for the same splice, unless they need different things of it.
    if (move.splices.some((splice) => offsetsOf(splice).some((at) => differs(splice, claimed.get(at))))) {
      move = askPerson('pin-manual', 'This value is used in several places that need different changes. Check each.');
    }
    for (const splice of move.splices) for (const at of offsetsOf(splice)) claimed.set(at, splice);
    if (pin.role === 'dependency' && move.splices.length > 0) dependenciesChanged = true;
    const line = lineOf(starts, pin.at);
    if (move.note) findings.set(`${line} ${move.note.code}`, { ...move.note, file: file.path, line });
  }
  return {
    text: applySplices(file.text, [...new Set(claimed.values())]),
    findings: [...findings.values()].sort((a, b) => (a.line ?? 0) - (b.line ?? 0)),
    dependenciesChanged,
  };
}

function offsetsOf({ start, end }: Splice): number[] {
  return Array.from({ length: Math.max(end - start, 1) }, (_, index) => start + index);
}

function differs(splice: Splice, other: Splice | undefined): boolean {
  return (
    other !== undefined && (other.start !== splice.start || other.end !== splice.end || other.text !== splice.text)
  );
}
