import { AssertionError } from 'node:assert';
import { types } from 'node:util';
import { Describer } from './describe.ts';
import { type Hints, type Scenario, scenariosFor } from './inputs.ts';
import { type Callable, type Trace, Tracer } from './trace.ts';

export interface ParityOptions {
  /** Lists of arguments to try first. It is called once for each side, so that each gets values of its own. */
  inputs?: () => unknown[][];
  /** Generated calls of each function. 100 by default. */
  runs?: number;
  seed?: number;
  hints?: Hints;
  /** For one call. 100 by default. */
  timeoutMs?: number;
}

export interface Difference {
  /** The export, or the path to a function within one. Empty for what was given itself. */
  name: string;
  /** The arguments, as text. Absent where the values themselves differ. */
  input?: string;
  before: string;
  after: string;
}

export interface Comparison {
  /** Those that both sides finished. */
  calls: number;
  /** The first for each function. */
  differences: Difference[];
  /** The functions of which no call finished in time, so that nothing was compared. */
  unfinished: string[];
}

interface Subject {
  name: string;
  sides: { callee: Callable; owner: unknown }[];
}

const MAX_SUBJECTS = 300;
const MAX_DEPTH = 3;
const MAX_TIMEOUTS = 3;
const PATIENCE = 20;
const SHOWN_LENGTH = 300;

/** Runs two functions, or all functions of two modules, on the same inputs. */
export async function compare(before: unknown, after: unknown, options: ParityOptions = {}): Promise<Comparison> {
  const { inputs, runs = 100, seed = 1, hints = {}, timeoutMs = 100 } = options;
  const differences = differingValues(before, after);
  const tracer = new Tracer();
  let calls = 0;
  const unfinished: string[] = [];
  for (const { name, sides } of subjectsIn(before, after)) {
    const own = (inputs?.() ?? []).map((_, index): Scenario => [() => inputs?.()[index] ?? []]);
    let timeouts = 0;
    const callsBefore = calls;
    for (const scenario of [...own, ...scenariosFor(sides[0]?.callee.length ?? 0, hints, seed, runs)]) {
      const traces: Trace[] = [];
      for (const { callee, owner } of sides) traces.push(await tracer.trace(callee, owner, scenario, timeoutMs));
      // A busy machine can hold up either side.
      if (traces[0]?.timedOut !== traces[1]?.timedOut) {
        for (const [index, { callee, owner }] of sides.entries()) {
          traces[index] = await tracer.trace(callee, owner, scenario, timeoutMs * PATIENCE);
        }
      }
      const [old, current] = traces as [Trace, Trace];
      if (old.timedOut && current.timedOut) {
        if (++timeouts >= MAX_TIMEOUTS) break;
        continue;
      }
      calls++;
      const difference = firstDifference(eventsOf(old), eventsOf(current));
      if (!difference) continue;
      differences.push({ name, input: old.input.slice(0, SHOWN_LENGTH), ...difference });
      break;
    }
    if (calls === callsBefore) unfinished.push(name);
  }
  return { calls, differences, unfinished };
}

/** Throws where `compare` finds a difference, or could not compare a function at all. */
export async function assertParity(before: unknown, after: unknown, options?: ParityOptions): Promise<void> {
  const { differences, unfinished } = await compare(before, after, options);
  const lines = differences.map(({ name, input, before: was, after: is }) => {
    const subject = input === undefined ? name : `${name || 'The function'}(${input})`;
    return `${subject}\n  before: ${was}\n  after:  ${is}`;
  });
  lines.push(
    ...unfinished.map((name) => `${name || 'The function'} finished no call in time. Give it a longer timeoutMs.`),
  );
  if (lines.length > 0) throw new AssertionError({ message: lines.join('\n') });
}

const eventsOf = ({ events, timedOut }: Trace): string[] => (timedOut ? [...events, 'does not finish'] : events);

function firstDifference(before: readonly string[], after: readonly string[]): Omit<Difference, 'name'> | undefined {
  const at = [...(before.length > after.length ? before : after).keys()].find(
    (index) => before[index] !== after[index],
  );
  if (at === undefined) return undefined;
  const [was = 'does nothing more', is = 'does nothing more'] = [before[at], after[at]];
  let common = 0;
  while (was[common] === is[common] && common < was.length) common++;
  const clip = (text: string): string =>
    common < SHOWN_LENGTH / 2
      ? text.slice(0, SHOWN_LENGTH)
      : `${text.slice(0, 30)}…${text.slice(common - 60, common + SHOWN_LENGTH / 2)}`;
  return { before: clip(was), after: clip(is) };
}

const isPlain = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !types.isProxy(value) && !Array.isArray(value);

function differingValues(before: unknown, after: unknown): Difference[] {
  const describe = (value: unknown): string => `is ${new Describer().describe(value)}`;
  const isModule = isPlain(before) && isPlain(after);
  const names = isModule ? [...new Set([...Object.keys(before), ...Object.keys(after)])] : [''];
  return names.flatMap((name) => {
    const [was, is] = [before, after].map((side) => {
      if (!isModule) return describe(side);
      return name in Object(side) ? describe(Object(side)[name]) : 'is missing';
    });
    const difference = firstDifference([String(was)], [String(is)]);
    return difference ? { name, ...difference } : [];
  });
}

/** The functions of both sides, in pairs. One that both share cannot differ. */
function subjectsIn(before: unknown, after: unknown): Subject[] {
  const subjects: Subject[] = [];
  const seen = new Set<unknown>();
  const pending = [{ path: [] as string[], values: [before, after], owners: [undefined, undefined] as unknown[] }];
  for (const { path, values, owners } of pending) {
    const [old, current] = values;
    if (old === current || Object(old) !== old || Object(current) !== current || seen.has(old) || types.isProxy(old))
      continue;
    seen.add(old);
    if (typeof old === 'function' && typeof current === 'function') {
      const sides = values.map((callee, index) => ({ callee: callee as Callable, owner: owners[index] }));
      if (subjects.push({ sides, name: path.join('.') }) >= MAX_SUBJECTS) break;
    }
    for (const key of path.length < MAX_DEPTH ? keysOf(old as object) : []) {
      // A module's exports are getters. Any other may do things.
      const read = (side: unknown): unknown =>
        path.length === 0
          ? Object(side)[key]
          : (
              Object.getOwnPropertyDescriptor(side, key) ??
              Object.getOwnPropertyDescriptor(Object.getPrototypeOf(side) ?? {}, key)
            )?.value;
      pending.push({ path: [...path, key], values: values.map(read), owners: values });
    }
  }
  return subjects;
}

/** With static methods, and those of an instance's class. */
function keysOf(value: object): string[] {
  const isBuiltIn = (name: string): boolean => /^(length|name|prototype|arguments|caller|constructor)$/.test(name);
  const prototype = typeof value === 'object' && Object.getPrototypeOf(value);
  const hidden = [typeof value === 'function' && value, prototype].flatMap((each) =>
    each ? Object.getOwnPropertyNames(each) : [],
  );
  return [
    ...new Set([...Object.keys(value), ...hidden.filter((name) => !isBuiltIn(name) && !(name in Object.prototype))]),
  ];
}
