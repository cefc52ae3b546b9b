import type { Problem } from './errors.ts';
import type { Patch, Status } from './row.ts';

export interface Question extends Problem {
  /** What an approval covers, besides the row's head and base. The code and message by default. */
  about?: unknown;
  /** Ask afresh in each run, because the cause lies outside the row. */
  recheck?: boolean;
  /** `false` where the cause must go away, and no approval can stand in for that. */
  waivable?: boolean;
}

/** The world outside, or other rows. Nobody knows how long these take, so only `--watch` stays to look again. */
export type Awaited = 'world' | 'turn';

/** What a stage returns. `Written` names its cells, so that the compiler can hold it to its `writes`. */
export type Outcome<Written extends string = string> = { readonly written?: Written } & (
  | { type: 'done'; cells: Patch }
  | { type: 'later'; until: Date; why: string; awaits?: Awaited }
  | { type: 'review'; question: Question; cells: Patch }
  | { type: 'stuck'; problem: Problem; resumeAt?: Status; cells: Patch }
);

type NamesOf<Cells> = Extract<keyof Cells, string>;

/** Writes these cells. `null` clears one. */
export function done(): Outcome<never>;
export function done<const Cells extends Patch>(cells: Cells): Outcome<NamesOf<Cells>>;
export function done(cells: Patch = {}): Outcome {
  return { type: 'done', cells };
}

/** Run this stage again at a time, or after so many milliseconds. The row's other stages go on meanwhile. */
export function later(when: Date | number, why: string): Outcome<never> {
  return { type: 'later', until: when instanceof Date ? when : new Date(Date.now() + when), why };
}

/** Like `later`, except that a run without `--watch` does not wait for it, and the next run looks at once. */
export function awaiting(awaits: Awaited, when: Date | number, why: string): Outcome<never> {
  return { type: 'later', awaits, until: when instanceof Date ? when : new Date(Date.now() + when), why };
}

/** A person decides. Once they approve, returning the same question counts as `done(cells)`. */
export function review(question: string | Question): Outcome<never>;
export function review<const Cells extends Patch>(question: string | Question, cells: Cells): Outcome<NamesOf<Cells>>;
export function review(question: string | Question, cells: Patch = {}): Outcome {
  return { type: 'review', question: toQuestion(question), cells };
}

export function toQuestion(question: string | Question): Question {
  return typeof question === 'string' ? { code: 'question', message: question } : question;
}

interface StuckOptions<Cells> extends Pick<Problem, 'next' | 'signature'> {
  /** Where `retry` puts the row. Its present status by default. */
  resumeAt?: Status;
  cells?: Cells;
}

/** A person repairs. */
export function stuck<const Cells extends Patch = Record<never, never>>(
  code: string,
  message: string,
  { next, signature, resumeAt, cells }: StuckOptions<Cells> = {},
): Outcome<NamesOf<NoInfer<Cells>>> {
  return { type: 'stuck', problem: { code, message, next, signature }, resumeAt, cells: cells ?? {} };
}

/** Ends a stage with an outcome from deep inside it, as when a step must wait for a person. */
export class Interrupted extends Error {
  readonly outcome: Outcome<never>;

  constructor(outcome: Outcome<never>) {
    super('The row must wait.');
    this.outcome = outcome;
  }
}
