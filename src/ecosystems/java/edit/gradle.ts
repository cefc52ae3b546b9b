// Both DSLs are read by their tokens. Scripts are programs, so only what is spelt out is found.

import { type Coordinates, type Dependency, nameOf } from './pom.ts';
import { appendLines, beginsLine, indentAt, indented, insertion, type Span, splice } from './splice.ts';
import { tokensOf } from './tokens.ts';

/** The span is what lies between the braces. */
export interface Block extends Span {
  /** Its name and those of the blocks around it: `subprojects/dependencies`. */
  path: string;
}

/** The span is the notation: from the first quote to the last, or a catalog's accessor. */
export interface GradleDependency extends Coordinates, Span {
  /** Such as `implementation`. */
  configuration: string;
  /** The path of the block that it stands in. */
  block: string;
  /** Where each part is written. Nothing for a catalog's entry. */
  spans?: { group: Span; artifact: Span; version?: Span };
}

/** The span is the id, without its quotes. */
export interface GradlePlugin extends Span {
  id: string;
  version?: Span & { text: string };
}

const VERSION = String.raw`(?<version>(?:\$\{[^}\n]*\}|[^"':@\n])+)`;
const part = (key: string, name: string): string => String.raw`${key}\s*[:=]\s*["'](?<${name}>[\w.-]+)["']`;
const CALL = String.raw`(?<![\w.])["']?(?<configuration>\w+)["']?(?:\s*\(\s*|[ \t]+)(?:(?:platform|enforcedPlatform)\s*\(\s*)?`;
const NOTATIONS = [
  String.raw`["'](?<group>[\w.-]+):(?<artifact>[\w.-]+)(?::${VERSION})?(?:[:@][\w@-]+)?["']`,
  String.raw`${part('group', 'group')}\s*,\s*${part('name', 'artifact')}(?:\s*,\s*version\s*[:=]\s*["']${VERSION}["'])?`,
  String.raw`(?<accessor>(?:libs|mn)\.[\w.]+)`,
].map((notation) => new RegExp(`${CALL}(?<notation>${notation})`, 'dg'));
const PLUGIN =
  /\b(?<how>id|kotlin|apply[\s(]*plugin\s*[:=])[\s(]*["'](?<id>[\w.-]+)["'][ \t)]*(?:\s*\.?version[\s(]*(?:["'](?<version>[^"'\n]+)["']|(?<bare>[\w.]+)))?/dg;
const CONFIGURATIONS = {
  compile: ['implementation', 'api'],
  runtime: ['runtimeOnly', 'implementation', 'api'],
  provided: ['compileOnly', 'compileOnlyApi', 'implementation', 'api'],
  test: ['testImplementation', 'implementation', 'api'],
} as const;

export function gradleBlocks(file: string, text: string): Block[] {
  const { code, closing } = tokensOf(file, text);
  const opening = new Map([...closing].map(([open, close]) => [close, open]));
  const endBefore = (at: number): number => code.slice(0, at).trimEnd().length;
  const blocks: Block[] = [];
  for (const [open, end] of [...closing].filter(([at]) => code[at] === '{').sort(([a], [b]) => a - b)) {
    if (code[open - 1] === '$') continue;
    const nameEnd = opening.get(endBefore(open) - 1) ?? endBefore(open);
    const name = /([\w.]+)(?:<[\w.]*>)?\s*$/.exec(code.slice(Math.max(0, nameEnd - 200), nameEnd))?.[1] ?? '';
    const outer = blocks.findLast((block) => block.end > open);
    blocks.push({ path: outer ? `${outer.path}/${name}` : name, start: open + 1, end });
  }
  return blocks;
}

/** `catalog` gives the coordinates behind an accessor such as `libs.micronaut.validation`. */
export function gradleDependencies(
  file: string,
  text: string,
  catalog: ReadonlyMap<string, Coordinates> = new Map(),
): GradleDependency[] {
  const { uncommented } = tokensOf(file, text);
  const blocks = gradleBlocks(file, text);
  const found = NOTATIONS.flatMap((notation) => [...uncommented.matchAll(notation)]).flatMap((match) => {
    const { configuration = '', group = '', artifact = '', version, accessor } = match.groups ?? {};
    const span = (name: string): Span => groupSpan(match, name);
    const block = blocks.findLast(({ start, end }) => start <= match.index && match.index < end)?.path ?? '';
    const place = { configuration, block, ...span('notation') };
    if (accessor) return catalog.has(accessor) ? [{ group, artifact, ...catalog.get(accessor), ...place }] : [];
    const spans = { group: span('group'), artifact: span('artifact'), version: version ? span('version') : undefined };
    return [{ group, artifact, version, spans, ...place }];
  });
  return found.sort((a, b) => a.start - b.start);
}

/** `kotlin("jvm")` has the id `org.jetbrains.kotlin.jvm`. A version that is a bare name reads as `$name`. */
export function gradlePlugins(file: string, text: string): GradlePlugin[] {
  const lists = gradleBlocks(file, text).filter(({ path }) => /(^|\/)plugins$/.test(path));
  return [...tokensOf(file, text).uncommented.matchAll(PLUGIN)].flatMap((match) => {
    const { how = '', id = '', version, bare } = match.groups ?? {};
    if (!how.startsWith('apply') && !lists.some(({ start, end }) => start <= match.index && match.index < end))
      return [];
    const written = version ?? (bare && `$${bare}`);
    return {
      id: how === 'kotlin' ? `org.jetbrains.kotlin.${id}` : id,
      ...groupSpan(match, 'id'),
      version: written ? { text: written, ...groupSpan(match, version ? 'version' : 'bare') } : undefined,
    };
  });
}

/** Adds lines at the end of a block at the top of the script, which is made if there is none. */
export function addToGradleBlock(file: string, text: string, name: string, lines: string): string {
  const unit = /^[ \t]+(?=[^\s*])/m.exec(text)?.[0] ?? '    ';
  const block = gradleBlocks(file, text).find(({ path }) => path === name);
  if (!block) return appendLines(text, `\n${name} {${indented(lines, unit, unit)}\n}`);
  const content = text.slice(block.start, block.end);
  const outer = indentAt(text, block.start);
  const indent = /\n([ \t]*)\S/.exec(content)?.[1] ?? outer + unit;
  const closing = beginsLine(text, block.end) ? '' : `\n${outer}`;
  return splice(text, insertion(block.start + content.trimEnd().length, indented(lines, indent, unit) + closing));
}

/** Nothing is added where one of `configurations` has it already. It goes into the first of them. */
export function addGradleDependency(
  file: string,
  text: string,
  dependency: Dependency,
  options: { configurations?: readonly string[]; catalog?: ReadonlyMap<string, Coordinates> } = {},
): string {
  const configurations: readonly string[] = options.configurations ?? CONFIGURATIONS[dependency.scope ?? 'compile'];
  const present = gradleDependencies(file, text, options.catalog).filter(({ block }) => block === 'dependencies');
  if (present.some((one) => nameOf(one) === nameOf(dependency) && configurations.includes(one.configuration))) {
    return text;
  }
  const model = present.find(({ spans }) => spans);
  const isGroovy = !file.endsWith('.kts');
  const quote = isGroovy && model && text[model.start] === "'" && !dependency.version?.includes('$') ? "'" : '"';
  const notation = `${quote}${nameOf(dependency)}${dependency.version ? `:${dependency.version}` : ''}${quote}`;
  const isBare = isGroovy && model && !text.slice(0, model.start).trimEnd().endsWith('(');
  return addToGradleBlock(file, text, 'dependencies', configurations[0] + (isBare ? ` ${notation}` : `(${notation})`));
}

export function groupSpan(match: RegExpMatchArray, group: string): Span {
  const [start = 0, end = 0] = match.indices?.groups?.[group] ?? [];
  return { start, end };
}
