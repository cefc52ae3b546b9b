import { DroverError } from '../../../model/errors.ts';

/** An element that knows where its text is written, so that an edit can be a splice. */
export interface Element {
  name: string;
  children: Element[];
  /** Trimmed, without comments. */
  text: string;
  /** Where `text` is written as it reads. Nothing if an entity or a comment breaks it up. */
  start?: number;
  /** With its tags. */
  outer: { start: number; end: number };
  /** Between its tags. Nothing for `<a/>`. */
  inner?: { start: number; end: number };
}

const MAX_DEPTH = 100;
const TAG = /<(\/?)([^\s<>/]+)(?:"[^"<]*"|'[^'<]*'|[^"'<>])*>/y;
const SKIPPED = [
  ['<!--', '-->'],
  ['<![CDATA[', ']]>'],
  ['<?', '?>'],
  ['<!', '>'],
] as const;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** The root element. Attributes are dropped, and a document's own entities are never expanded. */
export function parseXml(xml: string, file: string): Element {
  const broken = (why: string): DroverError =>
    new DroverError('broken-manifest', `${file} is not well-formed XML: ${why}.`, 'Correct the file.');
  if (xml.includes('\0')) throw broken('it is saved as UTF-16, and Drover reads UTF-8');
  const document: Element = { name: '', children: [], text: '', outer: { start: 0, end: xml.length } };
  const open = [document];
  const addText = (written: string, from: number, text: string): void => {
    const element = open.at(-1) ?? document;
    if (written.trim() === '') return;
    element.start = element.text === '' && text === written ? from + written.search(/\S/) : undefined;
    element.text += text.trim();
  };
  let at = 0;
  for (let next = xml.indexOf('<'); next >= 0; next = xml.indexOf('<', at)) {
    const written = xml.slice(at, next);
    addText(written, at, decode(written));
    const skipped = SKIPPED.find(([start]) => xml.startsWith(start, next));
    if (skipped) {
      const from = next + skipped[0].length;
      const end = xml.indexOf(skipped[1], from);
      if (end < 0) throw broken(`${skipped[0]} is never closed`);
      if (skipped[1] === ']]>') addText(xml.slice(from, end), from, xml.slice(from, end));
      at = end + skipped[1].length;
      continue;
    }
    TAG.lastIndex = next;
    const [tag, closes, name = ''] = TAG.exec(xml) ?? [];
    if (!tag) throw broken('a tag is never closed');
    at = next + tag.length;
    if (closes) {
      const closed = open.pop();
      if (closed?.name !== name) throw broken('an end tag does not match');
      closed.inner = { start: closed.outer.end, end: next };
      closed.outer.end = at;
      continue;
    }
    const element: Element = { name, children: [], text: '', outer: { start: next, end: at } };
    open.at(-1)?.children.push(element);
    if (!tag.endsWith('/>') && open.push(element) > MAX_DEPTH) throw broken(`it nests deeper than ${MAX_DEPTH}`);
  }
  const [root] = document.children;
  if (!root || open.length > 1) throw broken('it ends early');
  return root;
}

/** Every element at a path such as `dependencies/dependency`. */
export function all(element: Element | undefined, path: string): Element[] {
  let found = element ? [element] : [];
  for (const step of path.split('/'))
    found = found.flatMap(({ children }) => children.filter(({ name }) => name === step));
  return found;
}

export const textAt = (element: Element | undefined, path: string): string => all(element, path)[0]?.text ?? '';

export const descendants = (element: Element, name: string): Element[] =>
  element.children.flatMap((child) => (child.name === name ? [child] : descendants(child, name)));

export const escapeXml = (text: string): string => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);

const decode = (text: string): string =>
  text.replace(/&(?:#(x[\da-f]{1,5}|\d{1,6})|(\w{2,4}));/gi, (entity, code?: string, name?: string) =>
    code ? String.fromCodePoint(Number(`0${code}`)) : (ENTITIES[name ?? ''] ?? entity),
  );
