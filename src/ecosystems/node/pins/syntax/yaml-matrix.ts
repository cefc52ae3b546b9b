import { askPerson, replace } from '../moves.ts';
import type { Move, Span, Splice } from '../pin.ts';
import { applySplices, shift } from '../splice.ts';
import type { Target } from '../target.ts';
import { allPairs, get, type YamlNode } from './yaml.ts';

/** The values of a matrix, each able to add a copy of its entry. `path` leads from an entry to its value. */
export function matrixValues(text: string, matrix: YamlNode | undefined, ...path: string[]): Span[] {
  if (!matrix) return [];
  const entries: Entry[] =
    matrix.items?.map((node) => ({ start: node.start, node })) ??
    matrix.pairs?.map(({ keyStart, key, value }) => ({ start: keyStart, node: value, name: key })) ??
    [];
  return entries.flatMap((entry) => {
    const value = get(entry.node, ...path)?.scalar;
    if (!value) return [];
    const copy = (splices: Splice[], target: Target) => {
      const copied = copyOf(text, entry, value, splices, target);
      return copied === undefined ? cannotGrow(target) : append(text, matrix, entries, copied);
    };
    return [{ ...value, entry: { matrix: entries[0]?.start ?? matrix.start, copy } }];
  });
}

/** A scalar as it is, or a list as a matrix. */
export function valuesOf(text: string, node: YamlNode | undefined): Span[] {
  return node?.scalar ? [node.scalar] : node?.items ? matrixValues(text, node) : [];
}

/** Counts values as part of another matrix, without offering them as models. */
export function joining(values: Span[], others: Span[]): Span[] {
  const matrix = values[0]?.entry?.matrix;
  if (matrix === undefined) return [...values, ...others];
  return [...values, ...others.map((span) => ({ ...span, entry: { matrix } }))];
}

export function cannotGrow(target: Target): Move {
  return askPerson('pin-manual', `This matrix cannot gain an entry safely. Add Node ${target.major} by hand.`);
}

interface Entry {
  start: number;
  node: YamlNode;
  /** Set where the matrix is a map of named entries. */
  name?: string;
}

function copyOf(text: string, entry: Entry, value: Span, splices: Splice[], target: Target): string | undefined {
  const { start, node, name } = entry;
  if (node.scalar && node.alias) {
    const local = splices.map((splice) => shift(splice, -value.start));
    return value.bare ? applySplices(value.text, local) : `'${applySplices(value.text, local)}'`;
  }
  const source = text.slice(start, node.end);
  if (value.start < start || value.start >= node.end || /(?:^|\s)&\w/.test(source)) return undefined;
  const labels = allPairs(node).flatMap(({ key, value: { scalar, alias } }) =>
    scalar && !alias && scalar.start !== value.start && /^(?:name|label|title)$/i.test(key) ? [scalar] : [],
  );
  const renamed = name === undefined ? [] : relabel({ start: text.indexOf(name, start), text: name }, value, target);
  if (name !== undefined && renamed.length === 0) return undefined;
  const all = [...splices, ...renamed, ...labels.flatMap((label) => relabel(label, value, target))];
  return applySplices(
    source,
    all.map((splice) => shift(splice, -start)),
  );
}

/** "Node 18" becomes "Node 24" in a copy. */
function relabel(label: Span, value: Span, target: Target): Splice[] {
  const major = /\d+/.exec(value.text)?.[0];
  const found = major && new RegExp(`(?<![\\d.])${major}(?:\\.\\d+)*(?!\\d)`).exec(label.text);
  return found && !label.sealed ? replace(label.start + found.index, found[0], String(target.major)).splices : [];
}

function append(text: string, matrix: YamlNode, entries: Entry[], copied: string): Move {
  const [last, previous] = [entries.at(-1), entries.at(-2)];
  if (!last) return { splices: [] };
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const lead = text.slice(text.lastIndexOf('\n', last.start) + 1, last.start);
  const rest = /^[^\r\n]*/.exec(text.slice(last.node.end))?.[0] ?? '';
  const lineEnd = last.node.end + rest.length;
  if (!matrix.flow) {
    const marker = matrix.items ? blockMarker(text, matrix, lead) : lead;
    return replace(lineEnd, '', newline + marker + copied);
  }
  if (lead.trim() === '' && /^\s*,\s*(?:#.*)?$/.test(rest)) return replace(lineEnd, '', `${newline}${lead}${copied},`);
  if (lead.trim() === '') return replace(last.node.end, '', `,${newline}${lead}${copied}`);
  const gap = previous ? text.slice(previous.node.end, last.start) : '';
  return replace(last.node.end, '', (/^ *, *$/.test(gap) ? gap : ', ') + copied);
}

/** The indentation and dash of a block list, without any anchor or tag that follows them. */
function blockMarker(text: string, list: YamlNode, lead: string): string {
  const dash = list.alias ? lead.lastIndexOf('- ') : list.start - text.lastIndexOf('\n', list.start) - 1;
  return ' '.repeat(Math.max(dash, 0)) + (/^- +/.exec(lead.slice(dash))?.[0] ?? '- ');
}
