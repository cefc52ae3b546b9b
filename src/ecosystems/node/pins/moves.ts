import type { Move, Note, Reading } from './pin.ts';

export function stay(note?: Note): Move {
  return { splices: [], note };
}

export function replace(start: number, old: string, text: string, note?: Note): Move {
  return { splices: old === text ? [] : [{ start, end: start + old.length, text }], note };
}

/** The old Node would go on running here, so the row must not merge by itself. */
export function askPerson(code: string, message: string): Move {
  return stay({ code, message, needsPerson: true });
}

/** A floating pin holds nothing back, so it is only reported. */
export function floating(text: string): Reading {
  const message = `${quote(text)} names no fixed Node version, so it was left as it is.`;
  return { move: () => stay({ code: 'pin-floating', message }) };
}

export function unfollowed(text: string): Reading {
  const message = `The Node version in ${quote(text)} comes from a value that cannot be followed. Move it where it is set.`;
  return { move: () => askPerson('pin-unfollowed', message) };
}

/** A pin of the given major that no rule can rewrite. */
export function manual(text: string, major: number, advice = 'Change it by hand.'): Reading {
  const message = `${quote(text)} selects Node ${major} and was not moved. ${advice}`;
  return { move: (target) => (major >= target.major ? stay() : askPerson('pin-manual', message)) };
}

/** Text from a repository, made short and printable for a message. */
export function quote(text: string): string {
  const shown = text.slice(0, 100).replace(/[\s\p{C}]+/gu, ' ');
  return `"${shown.trim()}${text.length > 100 ? '…' : ''}"`;
}
