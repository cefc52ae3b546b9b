// An element belongs to the text that it was parsed from: after an edit, parse again.

import { all, type Element, escapeXml, parseXml } from '../formats/xml.ts';
import { beginsLine, indentAt, indented, insertion, lineEnd, removal, type Splice, splice } from './splice.ts';

/** New XML: `tag('parent', [tag('version', '1')])`. Children that are left undefined are left out. */
export function tag(name: string, content: string | readonly (string | undefined)[]): string {
  if (typeof content === 'string') return `<${name}>${escapeXml(content)}</${name}>`;
  const lines = content.flatMap((child) => child?.split('\n') ?? []).map((line) => `\t${line}`);
  return [`<${name}>`, ...lines, `</${name}>`].join('\n');
}

export const setText = (xml: string, element: Element, value: string): string =>
  splice(xml, textSplice(xml, element, value));

/** `setText` as a splice, for several edits to one parse. */
export function textSplice(xml: string, element: Element, value: string): Splice {
  const text = escapeXml(value);
  const { start, inner } = element;
  if (start !== undefined) return { start, end: start + element.text.length, text };
  return inner ? { ...inner, text } : opened(xml, element, text);
}

export const remove = (xml: string, element: Element): string => splice(xml, removal(xml, element.outer));

export function insertAfter(xml: string, sibling: Element, fragment: string): string {
  const { start, end } = sibling.outer;
  if (!beginsLine(xml, start)) return splice(xml, insertion(end, inline(fragment)));
  // A comment on the sibling's line is about the sibling.
  const rest = xml.slice(end, lineEnd(xml, end));
  const at = /^\s*(<!--((?!-->).)*-->\s*)?$/.test(rest) ? end + rest.length : end;
  return splice(xml, insertion(at, indented(fragment, indentAt(xml, start), unitOf(xml))));
}

export function insertBefore(xml: string, sibling: Element, fragment: string): string {
  const { start } = sibling.outer;
  if (!beginsLine(xml, start)) return splice(xml, insertion(start, inline(fragment)));
  const indent = indentAt(xml, start);
  return splice(xml, insertion(start, `${indented(fragment, indent, unitOf(xml)).trimStart()}\n${indent}`));
}

/** As the last child. */
export function addChild(xml: string, parent: Element, fragment: string): string {
  const last = parent.children.at(-1);
  if (last) return insertAfter(xml, last, fragment);
  const { outer, inner } = parent;
  const indent = indentAt(xml, outer.start);
  const ownLine = beginsLine(xml, outer.start);
  const unit = unitOf(xml);
  const child = ownLine ? indented(fragment, indent + unit, unit) : inline(fragment);
  const closing = ownLine ? `\n${indent}` : '';
  if (!inner) return splice(xml, opened(xml, parent, child + closing));
  const written = xml.slice(inner.start, inner.end);
  const end = inner.start + written.trimEnd().length;
  return splice(xml, insertion(end, xml.slice(end, inner.end).includes('\n') ? child : child + closing));
}

/** Adds a child at a path such as `build/plugins`, and whatever of that path is missing. */
export function addAt(xml: string, from: Element, path: string, fragment: string): string {
  const [step = '', ...rest] = path.split('/');
  if (step === '') return addChild(xml, from, fragment);
  const [next] = all(from, step);
  if (next) return addAt(xml, next, rest.join('/'), fragment);
  const nested = [step, ...rest].reduceRight((inner, name) => tag(name, [inner]), fragment);
  return addChild(xml, from, nested);
}

function opened(xml: string, { name, outer }: Element, content: string): Splice {
  const start = outer.start + xml.slice(outer.start, outer.end - 2).trimEnd().length;
  return { start, end: outer.end, text: `>${content}</${name}>` };
}

const inline = (fragment: string): string => fragment.replace(/\n\t*/g, '');

function unitOf(xml: string): string {
  const indents = parseXml(xml, 'The file').children.map(({ outer }) => indentAt(xml, outer.start));
  return indents.find((indent) => indent !== '') ?? '  ';
}
