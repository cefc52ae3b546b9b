// The keys of a YAML or .properties file, whichever way they are spelt.

import { isMap, isNode, isScalar, type Pair, parseAllDocuments, type YAMLMap } from 'yaml';
import { DroverError } from '../../../model/errors.ts';
import { appendLines, indentAt, insertion, lineAt, lineEnd, lineStart, removal, type Span, splice } from './splice.ts';

/** A key with a value, which may be a list. The span is the value's. */
export interface Setting extends Span {
  /** Dotted and in kebab case, as `normalKey` gives it. */
  key: string;
  value: unknown;
  line: number;
  /** Which of a YAML file's documents has it, from 0. */
  document: number;
}

interface Entry extends Setting {
  keySpan: Span;
  /** The key as it is written, by its steps from the top. */
  steps: string[];
  parent?: Entry;
  /** The map that it stands in, and the one that is its value. */
  within?: YAMLMap;
  map?: YAMLMap;
}

const PROPERTY =
  /(?<=^|\uFEFF)[ \t]*(?<key>(?:\\.|[^\s=:#!\\])(?:\\.|[^\s=:\\])*)[ \t]*[=:]?[ \t]*(?<value>(?:\\\r?\n|\\.|[^\\\r\n])*)/dgm;

export const normalKey = (key: string): string =>
  key
    .replace(/([a-z\d])([A-Z])/g, '$1-$2')
    .replaceAll('_', '-')
    .toLowerCase();

export const isUnderKey = (key: string, prefix: string): boolean =>
  key === prefix || key.startsWith(`${prefix}.`) || key.startsWith(`${prefix}[`);

export const settingsIn = (file: string, text: string): Setting[] =>
  entriesIn(file, text)
    .filter(({ map }) => !map)
    .map(({ key, value, line, document, start, end }) => ({ key, value, line, document, start, end }));

/** Renames a key and all below it, in every document. Throws `cannot-edit` unless the result means just that. */
export function renameSetting(file: string, text: string, from: string, to: string): string {
  const renamed = (key: string): string => (isUnderKey(key, from) ? to + key.slice(from.length) : key);
  const expected = settingsIn(file, text).map((one) => ({ ...one, key: renamed(one.key) }));
  const heads = (now: string): Entry[] =>
    entriesIn(file, now).filter(({ key, parent }) => isUnderKey(key, from) && !isUnderKey(parent?.key ?? '', from));
  if (heads(text).length === 0) return text;
  return checked(file, `${from} cannot be renamed to ${to}`, expected, () => {
    let result = text;
    for (let left = heads(text).length; left > 0; left--) {
      const [entry] = heads(result);
      if (entry) result = moved(result, entry, [...to.split('.'), ...entry.steps.slice(from.split('.').length)]);
    }
    return result;
  });
}

/** Sets a key wherever the file has it, or else adds it to the first document. Throws `cannot-edit` likewise. */
export function setSetting(file: string, text: string, key: string, value: string | number | boolean): string {
  const isProperties = file.endsWith('.properties');
  const isPlain =
    isProperties || typeof value !== 'string' || /^(?!true$|false$|null$|on$|off$|yes$|no$)[a-z][\w.-]*$/i.test(value);
  const written = isPlain ? String(value) : JSON.stringify(value);
  const settings = settingsIn(file, text);
  const wanted = { key: normalKey(key), value: isProperties ? written : value };
  const present = settings.filter((one) => one.key === wanted.key);
  const expected = [
    ...settings.map((one) => (present.includes(one) ? { ...one, ...wanted } : one)),
    ...(present.length > 0 ? [] : [{ ...wanted, document: 0 }]),
  ];
  return checked(file, `${key} cannot be set`, expected, () => {
    const space = ({ start, end }: Span): string => (start === end && text[start - 1] === ':' ? ' ' : '');
    if (present.length > 0) return splice(text, ...present.map((one) => ({ ...one, text: space(one) + written })));
    if (isProperties) return appendLines(text, `${key}=${written}`);
    const entries = entriesIn(file, text).filter(({ document }) => document === 0);
    const home = entries.filter((one) => one.map && isUnderKey(wanted.key, one.key)).at(-1);
    const last = entries.findLast(({ parent }) => parent === home);
    const unit = /^ +(?=[\w"'])/m.exec(text)?.[0] ?? '  ';
    const indent = last ? indentAt(text, last.keySpan.start) : '';
    const steps = key.split('.').slice(home?.steps.length ?? 0);
    const lines = `${steps.map((step, depth) => `${indent}${unit.repeat(depth)}${step}:`).join('\n')} ${written}`;
    return last ? splice(text, insertion(lineEnd(text, last.end), `\n${lines}`)) : appendLines(text, lines);
  });
}

function moved(text: string, entry: Entry, steps: readonly string[]): string {
  const key = normalKey(steps.join('.'));
  let branch = entry;
  while (branch.parent && !key.startsWith(`${branch.parent.key}.`)) branch = branch.parent;
  const name = steps.slice(branch.parent?.steps.length ?? 0).join('.');
  if (branch === entry) return splice(text, { ...entry.keySpan, text: name });
  // It leaves its map, and becomes a dotted key of the nearest one that both names share.
  let gone = entry;
  while (gone !== branch && gone.parent && gone.within?.items.length === 1) gone = gone.parent;
  const [was, indent] = [indentAt(text, entry.keySpan.start), indentAt(text, branch.keySpan.start)];
  const rest = text.slice(entry.keySpan.end, lineEnd(text, entry.end)).replaceAll(`\n${was}`, `\n${indent}`);
  const cut = removal(text, { start: gone.keySpan.start, end: lineEnd(text, gone.end) });
  return splice(text, insertion(lineStart(text, branch.keySpan.start), `${indent}${name}${rest}\n`), cut);
}

function checked(
  file: string,
  what: string,
  expected: readonly Pick<Setting, 'key' | 'value' | 'document'>[],
  edit: () => string,
): string {
  type Settings = typeof expected;
  const meaning = (settings: Settings): string =>
    JSON.stringify(settings.map(({ key, value, document }) => JSON.stringify([document, key, value])).sort());
  const keys = (settings: Settings): number => new Set(settings.map(({ key, document }) => `${document} ${key}`)).size;
  try {
    const result = edit();
    if (meaning(settingsIn(file, result)) === meaning(expected) && keys(expected) === expected.length) return result;
  } catch {
    // An edit that breaks the file is one more way to be wrong.
  }
  throw new DroverError('cannot-edit', `In ${file}, ${what} without changing other keys.`, 'Edit the file yourself.');
}

function entriesIn(file: string, text: string): Entry[] {
  if (file.endsWith('.properties')) return propertiesIn(text);
  return parseAllDocuments(text, { uniqueKeys: false }).flatMap((parsed, document) => {
    const [cause] = parsed.errors[0]?.message.split('\n') ?? [];
    if (cause)
      throw new DroverError('broken-manifest', `${file} is not YAML: ${cause.replace(/:$/, '.')}`, 'Correct the file.');
    const walk = (within: YAMLMap, parent?: Entry): Entry[] =>
      within.items.flatMap(({ key, value }: Pair) => {
        if (!isScalar(key) || !key.range) return [];
        const steps = [...(parent?.steps ?? []), ...String(key.source).split('.')];
        const [start = key.range[1], end = start] = (isNode(value) && value.range) || [];
        const map = isMap(value) && value.items.length > 0 ? value : undefined;
        const entry: Entry = {
          key: normalKey(steps.join('.')),
          value: isNode(value) && !map ? value.toJS(parsed) : null,
          line: lineAt(text, key.range[0]),
          keySpan: { start: key.range[0], end: key.range[1] },
          end: start + text.slice(start, end).trimEnd().length,
          ...{ start, document, steps, parent, within, map },
        };
        return [entry, ...(map ? walk(map, entry) : [])];
      });
    return isMap(parsed.contents) ? walk(parsed.contents) : [];
  });
}

function propertiesIn(text: string): Entry[] {
  return [...text.matchAll(PROPERTY)].map(({ groups, indices, index }) => {
    const { key = '', value = '' } = groups ?? {};
    const [keyStart = 0, keyEnd = 0] = indices?.groups?.key ?? [];
    const [start = 0] = indices?.groups?.value ?? [];
    return {
      key: normalKey(key),
      value: value.trimEnd(),
      line: lineAt(text, index),
      keySpan: { start: keyStart, end: keyEnd },
      steps: key.split('.'),
      ...{ start, end: start + value.trimEnd().length, document: 0 },
    };
  });
}
