import assert from 'node:assert';
import type { ObservedRun } from './observed-run.ts';

const functions = (
  prefix: string,
  type: string,
) => `// Adds two numbers, and says so at a length that would swamp a count of characters or lines.
${prefix}function add(a${type}, b${type}) {
  if (a === -1) {
    throw new Error(['never', 'reached', 'by', 'any', 'test'].join(' '));
  }
  return a + b;
}

${prefix}function unused(a${type}) {
  const doubled = [a, a].map((value) => value * 2);
  return doubled.filter(Boolean).concat(a, a, a).length;
}
`;

/** One small library in three dialects. Tests call `add`, which leaves about two thirds of it unexecuted. */
export const library = {
  cjs: `${functions('', '')}module.exports = { add, unused };\n`,
  esm: functions('export ', ''),
  ts: `interface Shape {\n  width: number;\n  height: number;\n}\n${functions('export ', ': number')}`,
};

export function expectOnlyAddRan({ executed, output }: ObservedRun, file: string): void {
  const share = executed[file] ?? 0;
  assert.ok(share > 0.15 && share < 0.4, `The share of ${file} is ${executed[file]}. Output:\n${output}`);
}
