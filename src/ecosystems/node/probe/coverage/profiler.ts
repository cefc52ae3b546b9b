import fs from 'node:fs';
import type { Session } from 'node:inspector';
import path from 'node:path';
import { intercept, quietly } from '../intercept.ts';
import type { ScriptCoverage } from './reduce.ts';

interface Profiler {
  start(): void;
  /** Hands over what ran since the last time. */
  take(): void;
  /** Lets go of the scripts that coverage keeps alive. */
  stop(): void;
  /** The texts of scripts by id. Costly: the debugger has to list every script. */
  textsOf(scriptIds: string[]): Map<string, string>;
}

const { readdirSync, readFileSync } = fs;
const { parse } = JSON;

/**
 * V8 has one set of counters, and taking them clears them. Where the repository measures coverage too, its figures
 * must not suffer, so the probe reads its copy instead.
 */
export function openProfiler(threadId: number, deliver: (scripts: ScriptCoverage[]) => void): Profiler {
  const inspector: typeof import('node:inspector') = require('node:inspector');
  const dumps = process.env.NODE_V8_COVERAGE;
  const { post } = inspector.Session.prototype;
  let session: Session | undefined;
  let state: 'idle' | 'ours' | 'theirs' = 'idle';

  // A session on its own thread answers before `post` returns.
  const ask = <Answer>(method: string, parameters: object = {}): Answer | undefined => {
    if (!session) {
      session = new inspector.Session();
      session.connect();
    }
    let answer: Answer | undefined;
    const keep = (_: unknown, value: Answer) => {
      answer = value;
    };
    Reflect.apply(post, session, [method, parameters, keep]);
    return answer;
  };
  const take = () => {
    if (state === 'ours') deliver(ask<{ result: ScriptCoverage[] }>('Profiler.takePreciseCoverage')?.result ?? []);
    else if (state === 'idle' && dumps) deliver(takeDump(dumps, threadId));
  };

  intercept(inspector.Session.prototype, 'post', {
    before(_, args) {
      const callback = args[args.length - 1];
      if (args[0] === 'Profiler.startPreciseCoverage') {
        if (state === 'ours') take();
        state = 'theirs';
      } else if (args[0] === 'Profiler.takePreciseCoverage' && typeof callback === 'function') {
        args[args.length - 1] = (error: unknown, answer: { result: ScriptCoverage[] }) => {
          quietly(() => deliver(answer.result));
          callback(error, answer);
        };
      }
    },
  });

  return {
    take,
    start() {
      if (state !== 'idle' || dumps) return;
      state = 'ours';
      ask('Profiler.enable');
      ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
    },
    stop() {
      if (state !== 'ours') return;
      state = 'idle';
      ask('Profiler.stopPreciseCoverage');
    },
    textsOf(scriptIds) {
      const texts = new Map<string, string>();
      if (scriptIds.length === 0) return texts;
      ask('Debugger.enable');
      for (const scriptId of scriptIds) {
        const text = ask<{ scriptSource: string }>('Debugger.getScriptSource', { scriptId })?.scriptSource;
        if (text !== undefined) texts.set(scriptId, text);
      }
      ask('Debugger.disable');
      return texts;
    },
  };
}

/** Has Node write its dump now, where c8 will find it, and reads it. */
function takeDump(directory: string, threadId: number): ScriptCoverage[] {
  const v8: typeof import('node:v8') = require('node:v8');
  v8.takeCoverage();
  // Dumps are named by the millisecond, and the next must not replace this one.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
  const newest = readdirSync(directory)
    .filter((name) => name.startsWith(`coverage-${process.pid}-`) && name.endsWith(`-${threadId}.json`))
    .sort()
    .pop();
  return newest ? parse(readFileSync(path.join(directory, newest), 'utf8')).result : [];
}
