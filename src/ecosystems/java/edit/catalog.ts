import { parse } from 'smol-toml';
import { DroverError, messageOf } from '../../../model/errors.ts';
import { groupSpan } from './gradle.ts';
import type { Coordinates } from './pom.ts';
import type { Span } from './splice.ts';

type Written = Span & { text: string };

/** An entry of a version catalog that is written on one line, as nearly all are. */
export interface CatalogEntry extends Span {
  section: string;
  alias: string;
  /** A library's. */
  group?: Written;
  artifact?: Written;
  /** A plugin's. */
  id?: Written;
  /** For a `version.ref`, the text under `[versions]`. Nothing for a rich version. */
  version?: Written;
  ref?: string;
}

const field = (key: string, value: string): RegExp => new RegExp(String.raw`[{,]\s*${key}\s*=\s*["']${value}["']`, 'd');
const FIELDS = [
  field('module', '(?<group>[^"\':]+):(?<artifact>[^"\':]+)'),
  ...['group', 'id', 'version'].map((key) => field(key, `(?<${key}>[^"']+)`)),
  field('name', '(?<artifact>[^"\']+)'),
  field(String.raw`(?:version\.)?ref`, '(?<ref>[^"\']+)'),
];
const SHORT: Record<string, RegExp> = {
  versions: /^[^=]+=\s*["'](?<version>[^"']+)["']/d,
  libraries: /^[^=]+=\s*["'](?<group>[^"':]+):(?<artifact>[^"':]+)(?::(?<version>[^"']+))?["']/d,
  plugins: /^[^=]+=\s*["'](?<id>[^"':]+)(?::(?<version>[^"']+))?["']/d,
};

export function catalogEntries(file: string, text: string): CatalogEntry[] {
  try {
    parse(text.replace(/^\uFEFF/, ''));
  } catch (error) {
    const [cause] = messageOf(error).split('\n');
    throw new DroverError('broken-manifest', `${file} is not TOML: ${cause}`, 'Correct the file.');
  }
  const entries: CatalogEntry[] = [];
  let section = '';
  for (const { 0: line, index } of text.matchAll(/^[^#\r\n]+/gm)) {
    section = /^\s*\[\s*([^\]\s]+)/.exec(line)?.[1] ?? section;
    const alias = /^\s*["']?([\w.-]+)["']?\s*=/.exec(line)?.[1];
    const short = SHORT[section];
    if (!alias || !short) continue;
    const parts: Record<string, Written> = {};
    for (const match of [short, ...FIELDS].flatMap((pattern) => [pattern.exec(line)])) {
      for (const [name, value] of Object.entries(match?.groups ?? {})) {
        if (!match || value === undefined) continue;
        const { start, end } = groupSpan(match, name);
        parts[name] = { text: value, start: index + start, end: index + end };
      }
    }
    entries.push({ ...parts, ref: parts.ref?.text, section, alias, start: index, end: index + line.trimEnd().length });
  }
  const versionOf = (ref: string): Written | undefined =>
    entries.find((one) => one.section === 'versions' && one.alias === ref)?.version;
  return entries.map((entry) => (entry.ref ? { ...entry, version: versionOf(entry.ref) } : entry));
}

/** The libraries by their accessors in a script, such as `libs.micronaut.validation`. */
export function catalogLibraries(file: string, text: string): Map<string, Coordinates> {
  return new Map(
    catalogEntries(file, text).flatMap(({ alias, group, artifact, version }) =>
      group && artifact
        ? [
            [
              `libs.${alias.replace(/[-_]/g, '.')}`,
              { group: group.text, artifact: artifact.text, version: version?.text },
            ],
          ]
        : [],
    ),
  );
}
