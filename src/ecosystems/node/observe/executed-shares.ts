import { readInside } from '../../reports/untrusted-files.ts';
import { lineOffsets, tokenOffsets } from '../probe/coverage/tokens.ts';
import type { CoverageRecord } from '../probe/protocol.ts';
import { resembles, sourceByConvention } from './built-files.ts';

const MAX_TOKENS = 40_000_000;
const MAX_SHAPES_OF_A_FILE = 8;
const MAX_FILE_BYTES = 2_000_000;

/** Merges the coverage of every process and worker of one run. */
export class ExecutedShares {
  readonly #tracked: ReadonlySet<string>;
  /** By file, then by size: two transforms of one file may number its tokens differently. */
  readonly #ran = new Map<string, Map<number, Uint8Array>>();
  /** Scripts without a source map, each with the tracked file that its path suggests. */
  readonly #guessed = new Map<string, string>();
  #tokens = 0;

  constructor(trackedFiles: readonly string[]) {
    this.#tracked = new Set(trackedFiles);
  }

  add(record: CoverageRecord): void {
    const source = record.mapped ? undefined : sourceByConvention(record.file, this.#tracked);
    if (source) this.#guessed.set(record.file, source);
    if (source || this.#tracked.has(record.file)) this.#mark(record);
  }

  async byFile(checkout: string): Promise<Record<string, number>> {
    const shareOf = (ran: Uint8Array) => ran.reduce((sum, flag) => sum + flag, 0) / Math.max(ran.length, 1);
    const shares = new Map<string, number>();
    const credit = (file: string, share: number) => shares.set(file, Math.max(share, shares.get(file) ?? 0));
    for (const [file, shapes] of this.#ran) {
      const share = Math.max(0, ...[...shapes.values()].map(shareOf));
      if (this.#tracked.has(file)) credit(file, share);
      const source = this.#guessed.get(file);
      if (source === undefined) continue;
      const [built, written] = await Promise.all(
        [file, source].map((path) => readInside(checkout, path, MAX_FILE_BYTES)),
      );
      if (built && written && resembles(built, written)) credit(source, share);
    }
    return Object.fromEntries([...shares].sort());
  }

  /** A transform may number a file's tokens otherwise than its text does. Then only a whole run vouches for a line. */
  async missedLines(checkout: string, files: readonly string[]): Promise<Record<string, number[]>> {
    const missed = new Map<string, number[]>();
    for (const file of files) {
      const text = (await readInside(checkout, file, MAX_FILE_BYTES))?.replace(/^\ufeff/, '');
      if (text === undefined) continue;
      const tokens = tokenOffsets(text);
      const shapes = this.#ran.get(file);
      const whole = [...(shapes?.values() ?? [])].some((ran) => ran.length > 0 && ran.every(Boolean));
      missed.set(
        file,
        linesMissed(text, tokens, (token) => whole || Boolean(shapes?.get(tokens.length)?.[token])),
      );
    }
    return Object.fromEntries(missed);
  }

  #mark({ file, size, ran }: CoverageRecord): void {
    const shapes = this.#ran.get(file) ?? new Map<number, Uint8Array>();
    this.#ran.set(file, shapes);
    if (!shapes.has(size) && shapes.size < MAX_SHAPES_OF_A_FILE && this.#tokens + size <= MAX_TOKENS) {
      shapes.set(size, new Uint8Array(size));
      this.#tokens += size;
    }
    // Ranges that go backwards are not the probe's, and would make the work unbounded.
    for (let index = 0; index + 1 < ran.length && (ran[index] ?? 0) >= (ran[index - 1] ?? 0); index += 2) {
      if ((ran[index + 1] ?? 0) < (ran[index] ?? 0)) return;
      shapes.get(size)?.fill(1, ran[index], ran[index + 1]);
    }
  }
}

/** A line on which no token starts, such as the inside of a template, ran only if the tokens on both sides of it did. */
function linesMissed(text: string, tokens: readonly number[], ran: (token: number) => boolean): number[] {
  const starts = lineOffsets(text);
  let next = 0;
  return starts.flatMap((start, index) => {
    const end = starts[index + 1] ?? text.length;
    const own: number[] = [];
    while ((tokens[next] ?? Infinity) < end) own.push(next++);
    const closes = /^[\s)}\];,]*$/.test(text.slice(start, end));
    const witnesses = own.length > 0 ? own : closes || next === tokens.length ? [next - 1] : [next - 1, next];
    return witnesses.every(ran) ? [] : index + 1;
  });
}
