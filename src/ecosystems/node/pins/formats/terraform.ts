import { functionRuntime } from '../dialects/runtime.ts';
import { replace } from '../moves.ts';
import type { Format, Span, Splice } from '../pin.ts';
import { pinsAt, pinsOfValues } from '../place.ts';
import { applySplices, groupSpan, shift } from '../splice.ts';
import { blankComments } from '../syntax/lines.ts';

export const terraform: Format = {
  globs: ['**/*.{tf,tfvars}'],
  mentions: /node/i,
  read({ text }) {
    const code = blankComments(text);
    const assigned = Array.from(code.matchAll(/(?<![=!])=[ \t]*"(nodejs[\d.x]+)"/dg), (match) => groupSpan(match));
    const lists = Array.from(code.matchAll(/\[\s*(?:"nodejs[\d.x]+"[\s,]*){1,50}\]/g), listValues);
    return [
      ...assigned.flatMap((span) => pinsAt(span, functionRuntime, 'runtime')),
      ...lists.flatMap((values) => pinsOfValues(values, functionRuntime, 'other')),
    ];
  },
};

/** A list of runtimes (a layer's, or a variable's allowed values) gains the target. */
function listValues(list: RegExpExecArray): Span[] {
  const end = list.index + list[0].lastIndexOf('"') + 1;
  const lineBreak = /\r?\n[ \t]*(?=")/.exec(list[0])?.[0];
  return Array.from(list[0].matchAll(/nodejs[\d.x]+/g), (match) => {
    const span = { start: list.index + match.index, text: match[0] };
    const copy = (splices: Splice[]) => {
      const local = splices.map((splice) => shift(splice, -span.start));
      return replace(end, '', `,${lineBreak ?? ' '}"${applySplices(span.text, local)}"`);
    };
    return { ...span, entry: { matrix: list.index, copy } };
  });
}
