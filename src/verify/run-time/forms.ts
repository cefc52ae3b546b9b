import type { Tree } from './answer-tree.ts';

export const TIME = /\d[-/:.]\d\d[-/:.]\d/;
/** Base64 may or may not hold a `/` or a `=`, so only these can be counted. */
const WORD = /[^\s<>"',;&?()[\]{}]+/g;
const SYLLABLE = /[^\s<>"',;&?()[\]{}/=]+/g;
/** Seconds since 1970 have been above this since 2001. */
const EPOCH_FLOOR = 1e9;

/** For a value that is never the same twice, such as the present time, whose format must still be. */
export function keepsForm(olds: readonly Tree[], now: Tree): boolean {
  if (now.type === 'number')
    return keepsUnit(
      olds.map(({ text }) => Number(text)),
      Number(now.text),
    );
  if (now.type !== 'string') return true;
  const texts = olds.map((old) => (old.type === 'string' ? old.value : ''));
  return keepsWords(texts, now.value) && keepsSyllables(texts, now.value);
}

/** A type, and an object's keys. */
export const outlineOf = (tree: Tree): string =>
  tree.type === 'object' ? JSON.stringify([...tree.fields.keys()].sort()) : tree.type;

function keepsUnit([first = 0, ...others]: readonly number[], now: number): boolean {
  const isNear = (value: number, share: number): boolean => Math.abs(value - first) <= first * share;
  const isClock = first >= EPOCH_FLOOR && others.every((other) => isNear(other, 1e-4));
  return !isClock || isNear(now, 1e-2);
}

function keepsWords(olds: readonly string[], now: string): boolean {
  const [first = [], ...others] = olds.map((old) => formsIn(old, WORD));
  const words = formsIn(now, WORD);
  if (others.some(({ length }) => length !== first.length)) return words.length > 0 || olds.includes('');
  const isFixed = (index: number): boolean => others.every((other) => other[index] === first[index]);
  return words.length === first.length && words.every((word, index) => word === first[index] || !isFixed(index));
}

function keepsSyllables(olds: readonly string[], now: string): boolean {
  const [first = [], ...others] = olds.map((old) => new Set(formsIn(old, SYLLABLE)));
  const present = new Set(formsIn(now, SYLLABLE));
  return [...first].every((form) => present.has(form) || !others.every((forms) => forms.has(form)));
}

/** Each time is reduced to its format. Printers drop seconds and fractions that are zero. */
function formsIn(text: string, pattern: RegExp): string[] {
  return (text.match(pattern) ?? []).map((word) =>
    TIME.test(word) ? word.replace(/(?<=\d:\d\d)(:\d\d)?(\.\d+)?/, '').replace(/\d+/g, '9') : word,
  );
}
