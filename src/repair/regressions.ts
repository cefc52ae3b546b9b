import type { Secrets } from '../integrations/secrets.ts';
import type { Evidence, GateComparison, GateSummary } from '../model/evidence.ts';
import type { Attachments } from '../model/stage.ts';
import { BLOCKING } from '../verify/class-tests.ts';
import { isRegression } from '../verify/compare.ts';
import { keyError, signatureOf } from './signature.ts';
import { symptomsIn } from './symptoms.ts';
import { trimOutput } from './trim-output.ts';

/** What the change broke, and nothing that was broken before it. */
export interface Regressions {
  text: string;
  /** The most telling error without its particulars. Fixes are remembered under it. */
  signature: string;
}

const SHOWN = { gates: 3, tests: 10, log: 6000 };
const RUNTIME_FRAME = /\bnode:[\w/]+:\d+:\d+|\/probe\/probe\.cjs/;

export async function regressionsIn(
  { gates }: Evidence,
  attachments: Attachments,
  { mask }: Secrets,
): Promise<Regressions> {
  const regressing = gates.filter(isRegression).slice(0, SHOWN.gates);
  const sections: string[] = [];
  const errors: string[] = [];
  for (const gate of regressing) {
    const tests = gate.tests.filter((test) => BLOCKING.includes(test.class)).slice(0, SHOWN.tests);
    const log = await newLogOf(gate, attachments);
    const listed = tests.map(({ id, class: kind, message }) => [`${kind}: ${id}`, message ?? []].flat().join('\n'));
    const command = (gate.after ?? gate.before)?.command;
    sections.push(`The ${gate.name} gate, \`${command}\`, ${gate.cause}.`, ...listed, trimOutput(log, SHOWN.log));
    errors.push(...tests.flatMap(({ message }) => message ?? []), log);
  }
  const [first] = regressing;
  const error = keyError(errors.join('\n').split('\n'))?.text ?? `the ${first?.kind} gate ${first?.cause}`;
  return { text: mask(sections.filter(Boolean).join('\n\n')), signature: signatureOf(mask(error)) };
}

/** Two Nodes print one failure in different words, so the lines that are new may still be about an old failure. */
async function newLogOf({ tests, before, after }: GateComparison, attachments: Attachments): Promise<string> {
  const old = tests.filter((test) => test.class === 'already-failing' || test.class === 'flaky');
  if (old.length > 0 && tests.some((test) => test.class === 'regressed' && test.message)) return '';
  const logOf = async (gate: GateSummary | undefined): Promise<string> =>
    gate ? new TextDecoder().decode(await attachments.attachment(gate.log)) : '';
  const { newOutput } = symptomsIn(await logOf(after), await logOf(before));
  const known = old
    .flatMap(({ id, message = '' }) => [id.split(' > ').at(-1) ?? id, ...message.split('\n')])
    .map((line) => line.trim())
    .filter((line) => /\w{3}/.test(line));
  return newOutput
    .split('\n')
    .filter((line) => !RUNTIME_FRAME.test(line) && !known.some((text) => line.includes(text)))
    .join('\n')
    .trim();
}
