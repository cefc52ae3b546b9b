import type { CoverageRecord } from '../protocol.ts';
import type { Projection } from './projection.ts';

/** One script of V8's `Profiler.takePreciseCoverage`. */
export interface ScriptCoverage {
  scriptId: string;
  url: string;
  functions: { ranges: { startOffset: number; endOffset: number; count: number }[] }[];
}

/** The length of a script's text, known if its top level ran since coverage was last taken. */
export function scriptLength({ functions }: ScriptCoverage): number | undefined {
  const range = functions[0]?.ranges[0];
  return range?.startOffset === 0 ? range.endOffset : undefined;
}

export function reduce(script: ScriptCoverage, length: number, projections: Projection[]): CoverageRecord[] {
  const ran = new Uint8Array(length);
  // V8 lists a range before those nested in it, so the innermost has the last word.
  for (const { ranges } of script.functions) {
    for (const { startOffset, endOffset, count } of ranges) ran.fill(count > 0 ? 1 : 0, startOffset, endOffset);
  }
  return projections.map(({ file, tokens, mapped }) => ({
    type: 'coverage',
    file,
    size: tokens.length,
    ran: runsOf(tokens.map((offsets) => offsets.length > 0 && offsets.every((offset) => ran[offset] === 1))),
    mapped,
  }));
}

export function runsOf(flags: boolean[]): number[] {
  const edges: number[] = [];
  flags.concat(false).forEach((flag, index) => {
    if (flag !== (edges.length % 2 === 1)) edges.push(index);
  });
  return edges;
}
