import { compareRanges, lowestMajor } from './dialects/range.ts';
import { askPerson, quote, stay } from './moves.ts';
import type { Dialect, Move, Pin, Reading, Role, Span, Splice } from './pin.ts';
import { applySplices, shift } from './splice.ts';
import type { Target } from './target.ts';
import { expand, type Value, type Variables } from './variables.ts';

interface Placed {
  value: Value;
  reading: Reading;
  /** The piece that holds the version. */
  home: Span;
  covers: Span[];
}

/** The pins that a span stands for, once its variables are followed. */
export function pinsAt(span: Span | undefined, dialect: Dialect, role: Role, variables?: Variables): Pin[] {
  return span ? pinsOfValues([span], dialect, role, variables) : [];
}

/** Pins for several values of one setting. Values that come from one matrix make one pin. */
export function pinsOfValues(spans: Span[], dialect: Dialect, role: Role, variables?: Variables): Pin[] {
  const pins: Pin[] = [];
  const matrices = new Map<number, Placed[]>();
  for (const placed of spans.flatMap((span) => place(span, dialect, variables))) {
    const { home, reading, covers } = placed;
    if (home.entry) {
      const entries = matrices.get(home.entry.matrix) ?? [];
      entries.push(placed);
      matrices.set(home.entry.matrix, entries);
    } else pins.push({ at: home.start, role, range: reading.range, covers, move: (target) => trace(placed, target) });
  }
  return [...pins, ...Array.from(matrices.values(), (entries) => matrixPin(entries, role))];
}

function place(span: Span, dialect: Dialect, variables?: Variables): Placed[] {
  return (variables ? expand(span, variables) : [[span]]).flatMap((value) => {
    const reading = dialect(textOf(value));
    if (!reading) return [];
    const at = reading.at ?? 0;
    return [{ value, reading, home: pieceAt(value, at, at + 1)?.piece ?? span, covers: [span, ...value] }];
  });
}

/** For text that looks like a pin in a place where a rewrite would be a guess. */
export function reportOnly(pin: Pin, advice = 'Change it by hand if it is a pin.'): Pin {
  return {
    ...pin,
    role: 'other',
    move(target) {
      const move = pin.move(target);
      if (move.splices.length === 0) return move;
      return askPerson('pin-manual', `This selects Node ${pin.range} and was not moved. ${advice}`);
    },
  };
}

/** Adds the pins found by a looser rule, except where a stricter one has already answered for the text. */
export function withFallback(pins: Pin[], fallback: Pin[]): Pin[] {
  const spans = new Map(pins.flatMap((pin) => pin.covers).map((span) => [`${span.start}+${span.text.length}`, span]));
  const covered = new Set<number>();
  for (const { start, text } of spans.values()) for (let at = start; at < start + text.length; at++) covered.add(at);
  return [...pins, ...fallback.filter((pin) => !covered.has(pin.at))];
}

function matrixPin(entries: Placed[], role: Role): Pin {
  const ranked = entries
    .flatMap((entry) => (entry.reading.range ? [{ ...entry, range: entry.reading.range }] : []))
    .sort((a, b) => compareRanges(a.range, b.range));
  return {
    at: entries[0]?.home.start ?? 0,
    role,
    // A matrix also tries the odd majors, which nobody deploys.
    range: (ranked.findLast(({ range }) => lowestMajor(range) % 2 === 0) ?? ranked.at(-1))?.range,
    covers: entries.flatMap((entry) => entry.covers),
    move(target) {
      if (ranked.some(({ range }) => lowestMajor(range) === target.major)) return stay();
      const model = ranked.findLast(({ range, home }) => home.entry?.copy && lowestMajor(range) < target.major);
      if (!model) return ranked.length > 0 ? stay() : stay(entries[0]?.reading.move(target).note);
      const move = trace(model, target);
      if (move.splices.length === 0) return move;
      const copy = model.home.entry?.copy?.(move.splices, target) ?? stay();
      return { splices: copy.splices, note: copy.note ?? move.note };
    },
  };
}

/** Carries a reading's splices back to the pieces of the file that they fall in. */
function trace({ value, reading, home }: Placed, target: Target): Move {
  const move = reading.move(target);
  const splices: Splice[] = [];
  for (const splice of move.splices) {
    const found = pieceAt(value, splice.start, splice.end);
    // Text that a matrix's entries share cannot change for one of them alone.
    if (!found || found.piece.sealed || found.piece.entry !== home.entry) {
      const wanted = quote(applySplices(textOf(value), move.splices));
      return askPerson('pin-manual', `${quote(textOf(value))} is not written in one piece. Make it ${wanted} by hand.`);
    }
    splices.push(shift(keepAsString(shift(splice, -found.offset), found.piece), found.piece.start));
  }
  return { splices, note: move.note };
}

function keepAsString(splice: Splice, piece: Span): Splice {
  const result = applySplices(piece.text, [splice]);
  return piece.bare && /^\d+\.\d*0$/.test(result) ? { start: 0, end: piece.text.length, text: `'${result}'` } : splice;
}

function pieceAt(value: Value, start: number, end: number): { piece: Span; offset: number } | undefined {
  let offset = 0;
  for (const piece of value) {
    if (start >= offset && end <= offset + piece.text.length) return { piece, offset };
    offset += piece.text.length;
  }
  return undefined;
}

function textOf(value: Value): string {
  return value.map((piece) => piece.text).join('');
}
