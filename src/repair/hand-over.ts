import type { HandOver, Repair } from '../model/repair.ts';
import { isRegression } from '../verify/compare.ts';
import { describeFinding } from '../verify/describe.ts';
import type { Skill } from './read-skill.ts';
import { keyError, signatureOf } from './signature.ts';
import { PAGE_BREAK } from './symptoms.ts';
import { skillsFor, type Trial } from './trial.ts';

const SHOWN_CAUSES = 2;
const SHOWN_PLACES = 5;
const LINES = { before: 3, after: 9, length: 240 };
const NOISE = /^\s*$|^\s*at .*(\(|at )(node:|internal\/)|^npm (ERR!|error) ?(A complete log|$)|dist\/probe\/probe/;

/** The report with which a person takes over a regression. */
export function handOver(rowId: number, trial: Trial, skills: readonly Skill[], tried: Repair[]): HandOver {
  const gates = trial.evidence.gates.filter(isRegression);
  const causes = skillsFor(trial, skills).slice(0, SHOWN_CAUSES);
  const { lines, error } = excerpt(trial, causes[0]);
  const [gate] = gates;
  // A skill names a class of failure better than any one message does, but only when it knows this output.
  const known = causes.find(({ output }) => output.some((pattern) => pattern.test(trial.newOutput)));
  return {
    signature: known?.name ?? signatureOf(error ?? `the ${gate?.kind} gate ${gate?.cause}`),
    regressed: gates.map(({ name, cause }) => `The ${name} gate ${cause}.`),
    lines: lines.length > 0 ? lines : (gate?.failingLines ?? []),
    causes: causes.map((skill) => {
      const { name, description, guidance } = skill;
      const findings = trial.sightings.find((sighting) => sighting.skill === skill)?.findings ?? [];
      return { skill: name, description, guidance, places: findings.slice(0, SHOWN_PLACES).map(describeFinding) };
    }),
    tried,
    command: `drover open ${rowId}`,
  };
}

/** The one line that best shows why: that which a skill knows, or else the most telling error. */
export function errorLineOf(trial: Trial, skills: readonly Skill[]): string | undefined {
  return excerpt(trial, skillsFor(trial, skills)[0]).error?.slice(0, LINES.length);
}

function excerpt({ output, newOutput }: Trial, skill: Skill | undefined): { lines: string[]; error?: string } {
  const fresh = newOutput.split('\n');
  const recognised = fresh.filter((line) => skill?.output.some((pattern) => pattern.test(line)));
  const error = keyError(recognised)?.text ?? recognised[0]?.trim() ?? keyError(fresh)?.text;
  if (!error) return { lines: [] };
  const page = output.split(PAGE_BREAK).find((text) => text.includes(error)) ?? '';
  const all = page.split('\n').filter((line) => !NOISE.test(line));
  const at = all.findIndex((line) => line.includes(error));
  const around = at < 0 ? [error] : all.slice(Math.max(0, at - LINES.before), at + LINES.after + 1);
  return { error, lines: around.map((line) => line.slice(0, LINES.length).trimEnd()) };
}
