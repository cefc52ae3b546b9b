import { types } from 'node:util';
import { createContext, Script } from 'node:vm';
import { Describer } from './describe.ts';
import type { Scenario } from './inputs.ts';

export type Callable = (...args: unknown[]) => unknown;

/** All that one side was seen to do, in order. */
export interface Trace {
  events: string[];
  /** The first call's. */
  input: string;
  timedOut: boolean;
}

const MAX_EVENTS = 500;
const MAX_YIELDS = 25;
const MAX_METHODS = 12;
const NOW = Date.UTC(2024, 1, 29, 12);
const TIMED_OUT = Symbol('timed out');

export class Tracer {
  readonly #sandbox = createContext({});
  readonly #script = new Script('call()');

  /** Calls `subject`, and then whatever callable comes of that, with the scenario's further arguments. */
  async trace(subject: Callable, owner: unknown, scenario: Scenario, timeoutMs: number): Promise<Trace> {
    const trace: Trace = { events: [], input: '', timedOut: false };
    const given: unknown[][] = [];
    const note = (what: string, value: unknown): void => {
      if (trace.events.length >= MAX_EVENTS) return;
      // One describer sees the arguments first, so that a result which is one of them differs from a copy.
      const describer = new Describer();
      const args = given.map((each) => describer.describe(each)).join(' ');
      trace.events.push(`${what} ${describer.describe(value)}`, `leaves its arguments as ${args}`);
    };
    const settle = async (verb: string, run: () => unknown): Promise<unknown> => {
      let failure = 'throws';
      try {
        let value = this.#within(timeoutMs, run);
        if (types.isPromise(value)) {
          [verb, failure] = ['resolves to', 'rejects with'];
          value = await orTimeout(value, timeoutMs);
        }
        if (value === TIMED_OUT) trace.timedOut = true;
        else note(verb, value);
        return value;
      } catch (error) {
        return void note(failure, error);
      }
    };
    const call = async (callee: Callable, receiver: unknown, turn: number): Promise<void> => {
      const args = scenario[turn]?.((passed) => note('calls back with', passed));
      if (!args || trace.timedOut) return;
      trace.input ||= args.map((each) => new Describer().describe(each)).join(', ');
      given.push(args);
      const result = await settle('returns', () =>
        isClass(callee) ? Reflect.construct(callee, args) : callee.apply(receiver, args),
      );
      if (given.flat().includes(result)) return;
      if (typeof result === 'function') return call(result as Callable, undefined, turn + 1);
      if (types.isGeneratorObject(result)) {
        for (let yields = 0; yields < MAX_YIELDS && !trace.timedOut; yields++) {
          if (Object(await settle('yields', () => result.next())).done !== false) break;
        }
      }
      if (turn > 0) return;
      for (const [index, method] of methodsOf(result).entries()) {
        await call(method, result, 1 + (index % (scenario.length - 1)));
        note('is then', result);
      }
    };
    await withFixedChance(() => call(subject, owner, 0));
    return trace;
  }

  /** No timer fires while a loop runs, but a script's timeout stops it. */
  #within(timeout: number, call: () => unknown): unknown {
    this.#sandbox.call = call;
    try {
      return this.#script.runInContext(this.#sandbox, { timeout });
    } catch (error) {
      if (Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return TIMED_OUT;
      throw error;
    }
  }
}

const isClass = (callee: Callable): boolean =>
  /^class\b/.test(Function.prototype.toString.call(callee)) ||
  (/^[A-Z]/.test(callee.name) && Object.getOwnPropertyNames(callee.prototype ?? {}).length > 1);

/** Its own functions, and the methods and getters of its class, unless that is built in. */
function methodsOf(value: unknown): Callable[] {
  if (typeof value !== 'object' || value === null || Array.isArray(value) || types.isProxy(value)) return [];
  const found: unknown[] = [];
  for (let holder = value; holder; holder = Object.getPrototypeOf(holder)) {
    for (const [name, { value: own, get }] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
      if (name !== 'constructor') found.push(get ?? own);
    }
  }
  const isWritten = (each: unknown): each is Callable =>
    typeof each === 'function' && !Function.prototype.toString.call(each).includes('[native code]');
  return found.filter(isWritten).slice(0, MAX_METHODS);
}

async function orTimeout(promise: Promise<unknown>, ms: number): Promise<unknown> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise((resolve) => {
    timer = setTimeout(resolve, ms, TIMED_OUT);
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

/** Both sides get the same time of day and the same random numbers. */
async function withFixedChance(work: () => Promise<void>): Promise<void> {
  const [random, RealDate] = [Math.random, Date];
  let state = 1;
  Math.random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args, made) => Reflect.construct(target, args.length > 0 ? args : [NOW], made),
    get: (target, key) => (key === 'now' ? () => NOW : Reflect.get(target, key)),
  });
  await work().finally(() => {
    Math.random = random;
    globalThis.Date = RealDate;
  });
}
