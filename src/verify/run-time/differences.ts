import type { Answer } from '../../model/run-time.ts';
import { type Tree, treeOf } from './answer-tree.ts';

export interface Difference {
  /** Such as `status was 200, and is now 500`. */
  text: string;
  /** A clock could explain it, where two runs in one minute agreed by chance. */
  mayBeTime: boolean;
}

type Part = Tree | undefined;

const TIME = /\d[-/:.]\d\d[-/:.]\d/;
const WORD = /[^\s<>"'/,;=&?()[\]{}]+/g;
const SHOWN_LENGTH = 120;
/** Seconds since 1970 have been above this since 2001. */
const EPOCH_FLOOR = 1e9;

/** Where an answer differs from all of the old build's. What varies among those is held only to its form. */
export function differences(olds: readonly Answer[], now: Answer, ignore: readonly string[] = []): Difference[] {
  const ignored = ignore.map(patternOf);

  function compare(path: string, before: readonly Part[], after: Part): Difference[] {
    if (before.some((old) => old?.text === after?.text) || ignored.some((pattern) => pattern.test(path))) return [];
    const alike = before.flatMap((old) => (old && old.type === after?.type ? old : []));
    const below = (step: string | number): string => (path ? `${path}.${step}` : String(step));
    const differs = [differenceOf(path, alike[0] ?? before[0], after)];
    if (!after || alike.length === 0 || path === 'status') return differs;
    if (after.type === 'object') {
      const fields = alike.map((old) => (old.type === 'object' ? old.fields : new Map<string, Tree>()));
      const keys = new Set([...fields, after.fields].flatMap((each) => [...each.keys()]));
      const found = [...keys].flatMap((key) =>
        compare(
          below(key),
          fields.map((old) => old.get(key)),
          after.fields.get(key),
        ),
      );
      // A new status brings a new body, of which every field would be listed.
      return found[0]?.text.startsWith('status ') ? [...found.slice(0, 1), ...whole(fields, after.fields)] : found;
    }
    if (after.type === 'array') {
      const lists = alike.map((old) => (old.type === 'array' ? old.items : []));
      const isShuffled = varies(alike) && new Set(lists.map((items) => textOf(sorted(items)))).size === 1;
      const [earlier, items] = isShuffled ? [lists.map(sorted), sorted(after.items)] : [lists, after.items];
      const lengths = earlier.map(({ length }) => length);
      const lost = items.length === 0 && !lengths.includes(0);
      if (lost || (new Set(lengths).size === 1 && lengths[0] !== items.length)) return differs;
      return items.slice(0, Math.min(...lengths)).flatMap((item, index) =>
        compare(
          below(index),
          earlier.map((old) => old[index]),
          item,
        ),
      );
    }
    return varies(alike) && keepsForm(alike, after) ? [] : differs;
  }

  return compare('', olds.map(treeOf), treeOf(now));
}

const whole = (before: readonly Map<string, Tree>[], after: Map<string, Tree>): Difference[] =>
  before[0]?.get('body')?.text === after.get('body')?.text
    ? []
    : [{ ...differenceOf('body', before[0]?.get('body'), after.get('body')), mayBeTime: false }];

const varies = (olds: readonly Tree[]): boolean => new Set(olds.map(({ text }) => text)).size > 1;
const sorted = (items: readonly Tree[]): Tree[] => items.toSorted((a, b) => (a.text < b.text ? -1 : 1));
const textOf = (items: readonly Tree[]): string => items.map(({ text }) => text).join();

/** The present time is never the same twice, and its format must still be. */
function keepsForm(olds: readonly Tree[], now: Tree): boolean {
  if (now.type === 'number') {
    const [first = 0, ...others] = olds.map(({ text }) => Number(text));
    const isNear = (value: number, share: number): boolean => Math.abs(value - first) <= first * share;
    const isClock = first >= EPOCH_FLOOR && others.every((other) => isNear(other, 1e-4));
    return !isClock || isNear(Number(now.text), 1e-2);
  }
  if (now.type !== 'string') return true;
  const [first = [], ...others] = olds.map((old) => formsIn(old.type === 'string' ? old.value : ''));
  const present = new Set(formsIn(now.value));
  return first.every((form) => present.has(form) || !others.every((forms) => forms.includes(form)));
}

/** A text's words, with each time reduced to its format. Printers drop seconds and fractions that are zero. */
function formsIn(text: string): string[] {
  return (text.match(WORD) ?? []).map((word) =>
    TIME.test(word) ? word.replace(/(?<=\d:\d\d)(:\d\d)?(\.\d+)?/, '').replace(/\d+/g, '9') : word,
  );
}

function differenceOf(path: string, before: Part, after: Part): Difference {
  const shown = (part: Part): string => {
    const text = part?.type === 'string' && path === 'status' ? part.value : (part?.text ?? 'absent');
    return text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text;
  };
  const digitless = (part: Part): string | undefined => part?.text.replace(/\d+/g, '9');
  const bothTimes = [before, after].every((part) => TIME.test(part?.text ?? ''));
  return {
    text: `${path.replace(/\p{Cc}/gu, ' ').slice(0, SHOWN_LENGTH)} was ${shown(before)}, and is now ${shown(after)}`,
    mayBeTime: path !== 'status' && (bothTimes || digitless(before) === digitless(after)),
  };
}

/** Headers have no case. */
function patternOf(glob: string): RegExp {
  const source = glob
    .replace(/[.+?^${}()|[\]\\]/g, '\\$&')
    .replace(/\*+/g, (stars) => (stars.length > 1 ? '.*' : '[^.]*'));
  return new RegExp(`^${source}$`, glob.startsWith('headers.') ? 'i' : '');
}
