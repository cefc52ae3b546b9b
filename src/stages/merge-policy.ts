import type { Question } from '../model/outcome.ts';
import { cellsOf, type Row } from '../model/row.ts';
import { describeFinding } from '../verify/describe.ts';
import { weakerEyesight } from '../verify/score-risk.ts';
import type { Services } from './services.ts';

/** Whether both greens are about exactly the commit and base that would merge. No approval stands in for this. */
export function isGreenTwice({ base, head, change, evidence, checks }: Row): boolean {
  const sameCommits = [change, evidence, checks].every(
    (proof) => proof && proof.head === head && proof.base === base?.commit,
  );
  return sameCommits && evidence?.regressed === false && checks?.state === 'green';
}

/** What a person must approve before the row merges, or nothing when policy allows it. */
export function questionBeforeMerge(row: Row, { autoMerge, maxRisk }: Services['policy']): Question | undefined {
  const { risk, baseline, eyesight, evidence, change } = cellsOf(
    row,
    'risk',
    'baseline',
    'eyesight',
    'evidence',
    'change',
  );
  // Whatever the flags of a later run make the cause, one approval covers this commit at this risk.
  const ask = (code: string, ...lines: string[]): Question => ({
    ...{ code, message: lines.join('\n'), about: ['merge', risk], recheck: true },
    next: 'Look with: drover show {row}. To merge it: drover approve {row}, and run the migration again',
  });
  const markers = change.findings.filter(({ code }) => code === 'human-todo');
  if (markers.length > 0) {
    const next = 'Answer it and remove the marker in: drover open {row}. Push that, and run the migration again';
    return { ...ask('human-todo', ...markers.map(describeFinding)), next, waivable: false };
  }
  const sight = weakerEyesight(eyesight, evidence.eyesight);
  if (sight.basis === 'none') return ask('no-eyesight', sight.summary);
  const open = [baseline, change, evidence].flatMap(({ findings }) =>
    findings.filter(({ needsPerson }) => needsPerson),
  );
  if (open.length > 0) return ask('needs-person', ...new Set(open.map(describeFinding)));
  if (risk > maxRisk) {
    const causes = (row.riskReasons ?? []).filter(({ level }) => level > maxRisk).map(({ message }) => message);
    return ask('risk-too-high', `Risk ${risk} is above the limit of ${maxRisk}.`, ...causes);
  }
  if (autoMerge) return undefined;
  const next = 'Run the migration again with --auto-merge, or after: drover approve {row}';
  return { ...ask('auto-merge-off', 'It is safe to merge, and --auto-merge was not given.'), next };
}
