import type { Finding } from '../model/finding.ts';
import type { GateRun } from './gate-run.ts';

const MAX_NOTED = 10;

/** Warnings that the baseline did not print. Nothing is broken yet, so they inform, and add no risk. */
export function newDeprecations(before: readonly GateRun[], after: readonly GateRun[]): Finding[] {
  const known = new Set(before.flatMap(({ attempts }) => attempts.flatMap((run) => Object.keys(run.deprecations))));
  const findings: Finding[] = [];
  // What an install prints is the package manager's own business.
  for (const { name, attempts } of after.filter(({ kind }) => kind !== 'install')) {
    for (const [code, text] of Object.entries(attempts[0].deprecations)) {
      if (known.has(code)) continue;
      known.add(code);
      findings.push({ code: 'deprecation', message: `The ${name} gate prints a new warning, ${code}: ${text.trim()}` });
    }
  }
  return findings.slice(0, MAX_NOTED);
}
