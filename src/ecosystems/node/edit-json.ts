import { findNodeAtLocation, getNodeValue, type Node, parseTree } from 'jsonc-parser';

/** The value at a path, or nothing where the text has none or is not JSON. */
export function getJson(text: string, path: readonly string[]): unknown {
  const node = nodeAt(text, path);
  return node && getNodeValue(node);
}

/** Sets one value, and makes the objects that lead to it. No other byte moves. */
export function setJson(text: string, path: readonly string[], value: unknown): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const unit = /\n([ \t]+)"/.exec(text)?.[1] ?? '';
  const indentAt = (offset: number): string =>
    /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
  const print = (json: unknown, indent: string): string =>
    JSON.stringify(json, null, unit).replaceAll('\n', newline + indent);
  const splice = (start: number, length: number, inserted: string): string =>
    text.slice(0, start) + inserted + text.slice(start + length);

  const node = nodeAt(text, path);
  if (node) return splice(node.offset, node.length, print(value, indentAt(node.offset)));
  const key = path.at(-1);
  if (key === undefined) throw new Error('The text is not JSON.');
  const parent = nodeAt(text, path.slice(0, -1));
  const last = parent?.type === 'object' ? parent.children?.at(-1) : undefined;
  if (!parent || !last) return setJson(text, path.slice(0, -1), { [key]: value });

  const inline = !text.slice(parent.offset, last.offset).includes('\n');
  const indent = indentAt(last.offset);
  const property = `${JSON.stringify(key)}: ${inline ? JSON.stringify(value) : print(value, indent)}`;
  return splice(last.offset + last.length, 0, `,${inline ? ' ' : newline + indent}${property}`);
}

function nodeAt(text: string, path: readonly string[]): Node | undefined {
  // A space in place of the byte order mark keeps every offset.
  const root = parseTree(text.replace(/^\uFEFF/, ' '));
  return root && findNodeAtLocation(root, [...path]);
}
