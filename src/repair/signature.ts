import type { Row } from '../model/row.ts';

/** In order of how much they say: a thrown error names a cause, and a failed assertion only an effect. */
const ERROR_LINES = [
  /\b(?!Assertion)[A-Z]\w{0,40}Error(?: \[\w+\])?: \S.*|(?<!\w)Error(?: \[\w+\])?: (?!expected|Command failed)\S.*/,
  /\berror(?: TS\d+)?: \S.*|(?<=\d:\d+ +)error +\S.*|\bnode: \S.*|^npm (?:ERR!|error) (?!code |path |A complete|command )\S.*/,
  /\b(?:Assertion)?Error\b.*: \S.*/,
  /(?<=^[A-Z]+ \/\S*(?: #\d+)?: ).* was .*, and is now .*/,
  /^\s*not ok\b.*|.*\b(?:FAIL|failed|failing)\b.*|.*[✖✗✕].*/,
];
const MAX_SIGNATURE_LENGTH = 120;

/** Where in the output the error stands that says the most. Among equals, the commonest, and then the first. */
export function keyError(lines: readonly string[]): { index: number; text: string } | undefined {
  for (const pattern of ERROR_LINES) {
    const errors = new Map<string, { index: number; text: string; count: number }>();
    for (const [index, line] of lines.entries()) {
      const text = /^\s*(ok\b|[✓✔√]|throw\b)/.test(line) ? undefined : pattern.exec(line)?.[0].trim();
      if (!text) continue;
      const known = errors.get(signatureOf(text)) ?? { index, text, count: 0 };
      errors.set(signatureOf(text), { ...known, count: known.count + 1 });
    }
    const [commonest] = [...errors.values()].sort((a, b) => b.count - a.count);
    if (commonest) return commonest;
  }
  return undefined;
}

/** A message without what differs from one repository or run to the next. */
export function signatureOf(message: string): string {
  return (message.split('\n', 1)[0] ?? '')
    .slice(0, 4 * MAX_SIGNATURE_LENGTH)
    .replace(/(?<![\w@.-])(?:\w+:\/)?\.{0,2}\/[^\s'"`),]*[^\s'"`),.]|[\w.@-]+\/[\w./@-]+\.\w+(:\d+)*/g, '<path>')
    .replace(/\b(?=[a-f]*\d)[\da-f]{7,}\b|(?<![\w.])\d+(\.\d+)*/gi, 'N')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, MAX_SIGNATURE_LENGTH);
}

/** The same for stuck rows that fail alike. */
export function signatureOfRow({ status, reason }: Row): string | undefined {
  if (status !== 'stuck' || !reason) return undefined;
  const [headline = '', ...details] = reason.message.split('\n');
  return reason.signature ?? `${reason.code}: ${signatureOf(keyError(details)?.text ?? headline)}`;
}
