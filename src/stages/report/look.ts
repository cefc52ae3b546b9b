import type { Finding } from '../../model/finding.ts';
import { cellsOf, type Row } from '../../model/row.ts';

interface Place {
  /** `file`, or `file:line`. */
  place?: string;
  why: string;
}

const SHOWN_LINES = 8;

const weightOf = ({ risk = 1, needsPerson }: Finding): number => (needsPerson ? 10 : 0) + risk;

/** Where a reviewer's time is best spent: what needs a person first, and then what no script wrote. */
export function placesToLook(row: Row): Place[] {
  const { change, evidence } = cellsOf(row, 'change', 'evidence');
  const findings = [...change.findings, ...evidence.findings]
    .filter(({ file, needsPerson, code }) => file || needsPerson || code === 'noticed')
    .sort((a, b) => weightOf(b) - weightOf(a))
    .map(({ file, line, message }) => ({ place: file && (line ? `${file}:${line}` : file), why: message }));
  const repaired = (change.repairedLines ?? []).map(({ file, lines, by }) => ({
    place: `${file}:${lines.slice(0, SHOWN_LINES).join(',')}`,
    why: by === 'model' ? 'A model wrote these lines.' : 'A repair wrote these lines.',
  }));
  return [...new Map([...findings, ...repaired].map((place) => [JSON.stringify(place), place])).values()];
}
