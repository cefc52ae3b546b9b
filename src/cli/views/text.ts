import { basename } from 'node:path';
import { stripVTControlCharacters, styleText } from 'node:util';
import { titleOf } from '../../model/plan.ts';
import type { Row, Status } from '../../model/row.ts';

type Colour = Parameters<typeof styleText>[0];

const COLOURS: Partial<Record<Status, Colour>> = { merged: 'green', done: 'green', review: 'yellow', stuck: 'red' };

/** Text from a repository must not move the cursor, hide a line or reorder what a person reads. */
export function plain(text: string): string {
  return stripVTControlCharacters(text)
    .replaceAll('\r\n', '\n')
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');
}

export function oneLine(text: string): string {
  return plain(text).replace(/\s*[\n\t]\s*/g, ' ');
}

export function paint(colour: Colour | undefined, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return colour && stream.isTTY && stream.hasColors() ? styleText(colour, text, { validateStream: false }) : text;
}

export function paintStatus(status: Status, stream?: NodeJS.WriteStream): string {
  return paint(COLOURS[status], status, stream);
}

export function indent(text: string, spaces: number): string {
  return plain(text).replace(/^(?=.)/gm, ' '.repeat(spaces));
}

export function nameOf(row: Row): string {
  return oneLine(basename(row.target, '.git') + (row.key ? ` (${titleOf(row) ?? row.key})` : ''));
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Aligns cells that are already safe to print. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const width = (cell = ''): number => stripVTControlCharacters(cell).length;
  const widths = (rows[0] ?? []).map((_, index) =>
    rows.reduce((widest, row) => Math.max(widest, width(row[index])), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, index) => cell + ' '.repeat((widths[index] ?? 0) - width(cell)))
      .join('  ')
      .trimEnd(),
  );
}

export function print(...lines: string[]): void {
  process.stdout.write(`${lines.join('\n')}\n`);
}
