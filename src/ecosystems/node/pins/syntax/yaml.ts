import { Composer, type CST, isAlias, isMap, isScalar, isSeq, Lexer, type ParsedNode, Parser } from 'yaml';
import { MAX_NESTING, tooDeep, Unreadable } from '../limits.ts';
import type { Span } from '../pin.ts';
import { locate } from '../splice.ts';

/** A YAML node with its place in the file. An alias shares the content of its anchor. */
export interface YamlNode {
  start: number;
  /** Where its last value ends, before any comment. */
  end: number;
  scalar?: Span;
  items?: YamlNode[];
  pairs?: YamlPair[];
  /** The pairs again, by key. */
  values?: Map<string, YamlNode>;
  flow?: boolean;
  alias?: boolean;
}

export interface YamlPair {
  key: string;
  keyStart: number;
  value: YamlNode;
}

export function parseYaml(text: string): YamlNode[] {
  // The failsafe schema leaves every scalar a string, so 18.10 is not read as 18.1.
  const documents = [...new Composer({ schema: 'failsafe', uniqueKeys: false }).compose(tokens(text))];
  return documents.map((document) => {
    const [error] = document.errors;
    if (error) throw new Unreadable(`is not valid YAML (${error.code})`, error.pos[0]);
    return convert(document.contents, 0, text, new Map());
  });
}

function* tokens(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_NESTING) throw tooDeep(parser.offset);
  }
  yield* parser.end();
}

function convert(node: ParsedNode | null, at: number, text: string, anchors: Map<string, YamlNode>): YamlNode {
  if (!node) return { start: at, end: at };
  const [start, end] = node.range;
  if (isAlias(node)) return { ...anchors.get(node.source), start, end, alias: true };
  const result: YamlNode = { start, end: start + text.slice(start, end).trimEnd().length };
  if (isScalar(node)) {
    result.scalar = { ...locate(String(node.value ?? '').trim(), text, start, end), bare: node.type === 'PLAIN' };
  } else if (isSeq(node)) {
    result.items = node.items.map((item) => convert(item, start, text, anchors));
  } else if (isMap(node)) {
    result.pairs = node.items.map(({ key, value }) => ({
      key: isScalar(key) ? String(key.value) : '',
      keyStart: key?.range[0] ?? start,
      value: convert(value, key?.range[2] ?? start, text, anchors),
    }));
    result.values = new Map(result.pairs.map(({ key, value }) => [key, value]));
  }
  if (!isScalar(node)) {
    result.flow = node.flow === true;
    if (!result.flow) result.end = (result.items?.at(-1) ?? result.pairs?.at(-1)?.value)?.end ?? result.end;
  }
  if (node.anchor) anchors.set(node.anchor, result);
  return result;
}

/** Follows keys, through merge keys too. */
export function get(node: YamlNode | undefined, ...path: string[]): YamlNode | undefined {
  return path.reduce((parent, key) => child(parent, key, new Set()), node);
}

function child(node: YamlNode | undefined, key: string, seen: Set<unknown>): YamlNode | undefined {
  const own = node?.values?.get(key);
  const merges = node?.values?.get('<<');
  if (own || !merges || seen.has(merges) || seen.size > MAX_NESTING) return own;
  seen.add(merges);
  for (const merged of merges.items ?? [merges]) {
    const found = child(merged, key, seen);
    if (found) return found;
  }
  return undefined;
}

export function textAt(node: YamlNode | undefined, ...path: string[]): string {
  return get(node, ...path)?.scalar?.text ?? '';
}

/** A node and all that is written inside it. Aliases are not entered, so each node comes once. */
export function descendants(node: YamlNode | undefined): YamlNode[] {
  if (!node) return [];
  if (node.alias) return [node];
  return [node, ...(node.items ?? node.pairs?.map((pair) => pair.value) ?? []).flatMap(descendants)];
}

export function allPairs(node: YamlNode | undefined): YamlPair[] {
  return descendants(node).flatMap((inner) => (inner.alias ? [] : (inner.pairs ?? [])));
}
