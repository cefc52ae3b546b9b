import fc from 'fast-check';

/** What the code under test mentions, which random values would hardly ever hit. */
export interface Hints {
  strings?: readonly string[];
  numbers?: readonly number[];
  /** Names of properties. */
  keys?: readonly string[];
}

/** Called once for each side, so that neither sees what the other did to its arguments. Callbacks report to `log`. */
export type Maker<Value = unknown> = (log: (args: unknown[]) => void) => Value;

/** Calls after the first are for what the first returns: a curried function, or an instance's methods. */
export type Scenario = Maker<unknown[]>[];

const CALLS = 4;
const ODD = [undefined, null, true, false, 0, -0, 1, -1, Number.NaN, Infinity, '', ' ', '0'];
const WORDS = ['a', 'abc', 'Hello World', ' padded ', 'a,b,c', 'snake_case-name', '12', '-1.5', 'é😀'];

export function scenariosFor(arity: number, hints: Hints, seed: number, count: number): Scenario[] {
  const any = anyMaker(hints);
  const calls = (kind: fc.Arbitrary<Maker>, least: number, most: number): fc.Arbitrary<Maker<unknown[]>> =>
    fc.array(kind, { minLength: least, maxLength: most }).map((makers) => (log) => makers.map((make) => make(log)));
  const takes = Math.min(Math.max(arity, 1), 8);
  // Most functions want arguments of one kind, and then reach far more of their code than with a mixture.
  const call = fc.oneof(
    { weight: 3, arbitrary: calls(any.value, takes, takes + 1) },
    { weight: 3, arbitrary: calls(fc.oneof(any.number, any.full), takes, takes) },
    { weight: 1, arbitrary: calls(any.value, 0, takes + 2) },
    ...[any.number, any.string, any.full, any.list].map((kind) => ({
      weight: 1,
      arbitrary: calls(kind, takes, takes + 1),
    })),
  );
  return fc.sample(fc.array(call, { minLength: CALLS, maxLength: CALLS }), { seed, numRuns: count, unbiased: true });
}

function anyMaker({
  strings = [],
  numbers = [],
  keys = [],
}: Hints): Record<'value' | 'number' | 'string' | 'full' | 'list', fc.Arbitrary<Maker>> {
  const fixed = (values: fc.Arbitrary<unknown>): fc.Arbitrary<Maker> => values.map((value) => () => value);
  const near = numbers.flatMap((each) => [each, each - 1, each + 1]);
  const words = fc.constantFrom(...WORDS, ...strings, ...strings);
  const number = fixed(
    fc.oneof(
      fc.integer({ min: -3, max: 10 }),
      fc.integer({ min: 0, max: 100 }).map((each) => each / 100),
      fc.integer({ min: -4000, max: 4000 }).map((each) => each / 8),
      fc.constantFrom(0, ...near),
      fc.constantFrom(0, ...numbers),
    ),
  );
  const string = fixed(
    fc.oneof(
      words,
      words,
      fc.tuple(words, words).map((parts) => parts.join('')),
      fc.string({ maxLength: 8 }),
    ),
  );
  const primitive = fc.oneof(number, string, fixed(fc.constantFrom(...ODD)));
  const names = [...new Set([...keys.filter((key) => key !== '__proto__'), 'a', 'b'])];
  const listOf = (item: fc.Arbitrary<Maker>): fc.Arbitrary<Maker<unknown[]>> =>
    fc.array(item, { maxLength: 5 }).map((makers) => (log) => makers.map((make) => make(log)));
  const objectOf = (item: fc.Arbitrary<Maker>, which: fc.Arbitrary<string[]>): fc.Arbitrary<Maker<object>> =>
    which.chain((chosen) =>
      fc
        .tuple(...chosen.map(() => item))
        .map((makers) => (log) => Object.fromEntries(makers.map((make, at) => [chosen[at], make(log)]))),
    );
  const some = fc.shuffledSubarray(names, { maxLength: Math.min(names.length, 6) });
  const all = fc.constant(names);
  const callback = fc.oneof(primitive, fc.constantFrom('first', 'fail', 'alternate')).map(
    (gives): Maker =>
      (log) => {
        let calls = 0;
        return (...args: unknown[]) => {
          log(args);
          if (gives === 'fail') throw new Error('The callback failed.');
          return typeof gives === 'function' ? gives(log) : gives === 'first' ? args[0] : calls++ % 2 === 0;
        };
      },
  );
  const flat = fc.oneof(
    primitive,
    primitive,
    primitive,
    listOf(number),
    listOf(primitive),
    objectOf(primitive, some),
    callback,
  );
  const full = fc.oneof(objectOf(number, all), objectOf(primitive, all), objectOf(flat, all));
  const list = fc.oneof(listOf(number), listOf(string), listOf(flat), listOf(full));
  const builtIn = fc.oneof(
    fc.integer({ min: 0, max: 2000 }).map((days) => () => new Date(1.6e12 + days * 8.7e7)),
    listOf(primitive).map(
      (make): Maker =>
        (log) =>
          new Set(make(log)),
    ),
    objectOf(primitive, some).map(
      (make): Maker =>
        (log) =>
          new Map(Object.entries(make(log))),
    ),
    primitive.map(
      (make): Maker =>
        (log) =>
          Promise.resolve(make(log)),
    ),
    fc.constantFrom<Maker>(
      () => /a/g,
      () => new Error('Given.'),
    ),
  );
  const value = fc.oneof(
    number,
    string,
    primitive,
    primitive,
    list,
    list,
    full,
    objectOf(flat, some),
    callback,
    callback,
    builtIn,
  );
  return { value, number, string, full, list };
}
