import { askPerson, floating, quote, replace, stay, unfollowed } from '../moves.ts';
import type { Reading } from '../pin.ts';
import { codenameOf, majorOfCodename } from './codenames.ts';
import { isOpen, isRange, lowestMajor, moveRange, samePrecision } from './range.ts';

const FLOATING = /^(?:lts(?:\/\*|\/latest|[-_]latest)?|node|latest|stable|current|system|default|nightly|[*x])$/i;

/** A version as version managers and CI systems take it: a number, a range, a codename or an alias. */
export function version(text: string): Reading | undefined {
  if (text === '') return undefined;
  if (/\$[{(\w]|\{\{/.test(text)) return unfollowed(text);
  if (FLOATING.test(text)) return floating(text);
  return numbered(text) ?? codenamed(text) ?? ranged(text) ?? invalid(text);
}

export function numbered(text: string): Reading | undefined {
  const [, prefix = '', number] = /^([vV]?)(\d{1,4}(?:\.(?:\d{1,4}|[xX*])){0,2})$/.exec(text) ?? [];
  if (number === undefined || !isRange(number)) return undefined;
  const range = number.replace(/\.[xX*].*/, '');
  return {
    range,
    move: (target) =>
      lowestMajor(range) >= target.major ? stay() : replace(prefix.length, range, samePrecision(range, target)),
  };
}

export function codenamed(text: string): Reading | undefined {
  const [, prefix = '', name = ''] = /^(lts[/-])?([a-z]+)$/i.exec(text) ?? [];
  const major = majorOfCodename(name);
  if (major === undefined) return undefined;
  return {
    range: String(major),
    move(target) {
      if (major >= target.major) return stay();
      const next = codenameOf(target.major);
      if (!next) return replace(0, text, String(target.major));
      return replace(prefix.length, name, /^[A-Z]/.test(name) ? next.charAt(0).toUpperCase() + next.slice(1) : next);
    },
  };
}

function ranged(text: string): Reading | undefined {
  if (!/^[<>=~^]|\|\||\s-\s/.test(text) || !isRange(text)) return undefined;
  if (isOpen(text)) return floating(text);
  return { range: text, move: (target) => replace(0, text, moveRange(text, target, 'replace')) };
}

function invalid(text: string): Reading {
  const major = Number(/^v?(\d{1,4})[.\d]*-/.exec(text)?.[1] ?? 0);
  const message = /^lts\/-\d+$/.test(text)
    ? `${quote(text)} stays behind the newest LTS release. Replace it with a version by hand.`
    : `${quote(text)} is not a Node version or a known alias. Replace it with a version by hand.`;
  return { move: (target) => (major >= target.major ? stay() : askPerson('pin-invalid', message)) };
}
