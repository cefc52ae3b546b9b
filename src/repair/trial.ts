import type { Evidence } from '../model/evidence.ts';
import { BLOCKING } from '../verify/class-tests.ts';
import { isRegression } from '../verify/compare.ts';
import type { Skill } from './read-skill.ts';
import type { Sighting } from './search-source.ts';
import { keyError, signatureOf } from './signature.ts';
import type { Symptoms } from './symptoms.ts';

/** All that is known of one commit. */
export interface Trial extends Symptoms {
  evidence: Evidence;
  sightings: Sighting[];
}

/** `different` is no better by any count, and fails with another error: the fix may have uncovered the next fault. */
type Progress = 'better' | 'different' | 'none';

export function progressOf(before: Trial, after: Trial): Progress {
  const [was, is] = [damageOf(before), damageOf(after)];
  const withinEarlier = is.tests <= was.tests && is.gates.every((gate) => was.gates.includes(gate));
  const smaller = is.gates.length < was.gates.length || is.tests < was.tests || is.findings < was.findings;
  // Until the packages install, no other gate runs, so what fails afterwards was there all along.
  const installsNow = was.gates.includes('install') && !is.gates.includes('install');
  if ((withinEarlier && smaller) || (installsNow && before.evidence.gates.length === 1)) return 'better';
  return before.evidence.regressed && errorOf(before) !== errorOf(after) ? 'different' : 'none';
}

/** The skills that have something to say, likeliest first: those that know the output, then those with a finding. */
export function skillsFor({ evidence, newOutput, sightings }: Trial, skills: readonly Skill[]): Skill[] {
  const blocking = sightings.filter(({ findings }) => findings.some(({ needsPerson }) => needsPerson));
  const bySource = blocking.map(({ skill }) => skill);
  const byOutput = skills.filter(({ output }) => newOutput !== '' && output.some((pattern) => pattern.test(newOutput)));
  // A finding in a test needs no person, and may still be why a gate regresses with no telling message.
  const suspects = sightings.filter(({ findings }) => evidence.regressed && findings.some(({ risk = 1 }) => risk > 1));
  const byBoth = byOutput.filter((skill) => bySource.includes(skill));
  // One that searches the source, and found nothing there, is the less likely for it.
  const outputOnly = byOutput.filter(({ source }) => source.length === 0);
  return [...new Set([...byBoth, ...outputOnly, ...byOutput, ...bySource, ...suspects.map(({ skill }) => skill)])];
}

function damageOf({ evidence, sightings }: Trial): { gates: string[]; tests: number; findings: number } {
  const gates = evidence.gates.filter(isRegression);
  return {
    gates: gates.map(({ name }) => name),
    tests: gates.flatMap(({ counts }) => BLOCKING.map((name) => counts[name] ?? 0)).reduce((sum, n) => sum + n, 0),
    findings: sightings.flatMap(({ findings }) => findings).filter(({ needsPerson }) => needsPerson).length,
  };
}

/** With the frame that follows it, as two packages often fail with the same words. */
function errorOf({ newOutput }: Trial): string {
  const lines = newOutput.split('\n');
  const error = keyError(lines);
  const packages = new Set(newOutput.match(/node_modules\/(@[\w.-]+\/)?[\w-][\w.-]*/g)?.slice(0, 1));
  return [signatureOf(error?.text ?? ''), ...packages].join(' ');
}
