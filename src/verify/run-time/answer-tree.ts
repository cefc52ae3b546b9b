import { type Node, type ParseError, parseTree } from 'jsonc-parser';
import type { Answer } from '../../model/run-time.ts';

/** Part of an answer. `text` is JSON with sorted keys, and with numbers as they were written, so that no digit is lost. */
export type Tree = { text: string } & (
  | { type: 'object'; fields: Map<string, Tree> }
  | { type: 'array' | 'lines'; items: Tree[] }
  | { type: 'string'; value: string }
  | { type: 'number' | 'boolean' | 'null' }
);

/** They describe the connection or the moment. The length follows from the body. */
const OF_TRANSPORT = new Set(['date', 'connection', 'keep-alive', 'transfer-encoding', 'content-length']);
const MAX_DEPTH = 64;

export function treeOf({ status, headers, body }: Answer): Tree {
  const named = Object.entries(headers).filter(([name]) => !OF_TRANSPORT.has(name));
  return objectOf([
    ['status', stringOf(String(status))],
    ['headers', objectOf(named.map(([name, value]) => [name, stringOf(value)]))],
    ['body', jsonIn(body) ?? linesOf(body)],
  ]);
}

function jsonIn(body: string): Tree | undefined {
  const errors: ParseError[] = [];
  const convert = (node: Node, depth: number): Tree => {
    if (depth > MAX_DEPTH) throw new RangeError();
    const { type, children = [], offset, length } = node;
    if (type === 'array') return arrayOf(children.map((item) => convert(item, depth + 1)));
    if (type === 'string') return stringOf(node.value);
    if (type !== 'object') return { type: type as 'number', text: body.slice(offset, offset + length) };
    const pairs = children.map((property) => property.children as [Node, Node]);
    return objectOf(pairs.map(([key, value]) => [key.value, convert(value, depth + 1)]));
  };
  try {
    const root = parseTree(body, errors, { disallowComments: true });
    return root && errors.length === 0 ? convert(root, 0) : undefined;
  } catch (error) {
    // What nests too deeply, here or in the parser, is compared as text.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Marked, so that text never equals the JSON string that holds it. */
const linesOf = (body: string): Tree => ({
  type: 'lines',
  items: body.split('\n').map(stringOf),
  text: body ? `the text ${JSON.stringify(body)}` : 'empty',
});

const stringOf = (value: string): Tree => ({ type: 'string', value, text: JSON.stringify(value) });

const arrayOf = (items: Tree[]): Tree => ({ type: 'array', items, text: `[${items.map(({ text }) => text)}]` });

function objectOf(entries: [string, Tree][]): Tree {
  const fields = new Map(entries);
  const members = [...fields].map(([key, { text }]) => `${JSON.stringify(key)}:${text}`);
  return { type: 'object', fields, text: `{${members.sort()}}` };
}
