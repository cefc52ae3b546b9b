import { jvm } from 'drover/toolkit';
import { successorOf } from './coordinates.ts';
import { JAVA, KOTLIN, RELEASES } from './platform.ts';
import { agreed, javaWish, kotlinWish, raise, type Wish, wishFor } from './wishes.ts';

/** A place that asks for a version, which may be written there or in a variable. */
export interface Site extends jvm.Span {
  text: string;
  wish: Wish;
}

const pluginWish = raise('4', '4.6.1');
const shadowWish = raise('8', '8.1.1');
/** By a plugin's id, or by the artifact that holds it. */
const PLUGINS: [name: RegExp, wish: Wish][] = [
  [
    /^io\.micronaut\.(?!build\.)[\w.-]+$|^io\.micronaut\.gradle:|:io\.micronaut\.(?!build\.).*\.gradle\.plugin$/,
    pluginWish,
  ],
  [/^com\.github\.johnrengelman[.:]shadow$/, shadowWish],
  [/^org\.jetbrains\.kotlin\.[\w.-]+$/, kotlinWish],
  // KSP's version begins with that of the one Kotlin that it works with.
  [/^com\.google\.devtools\.ksp(:|$)/, raise('1.9', `${KOTLIN}-1.0.20`)],
];
const LEVELS = [
  /\b(?:(?:source|target)Compatibility|jvmTarget|options\.release)(?:\s*=\s*|\.set\(\s*|[ \t]+)(?:JavaVersion\.toVersion\(\s*)?["']?(?<level>\d[\d.]*|\$?\{?\w*[jJ](?:ava|dk|vm)\w*\b\}?(?![.(]))/dg,
  /\b(?:JavaLanguageVersion\.of|jvmToolchain)\(\s*["']?(?<level>\d+|\w+\b(?![(]))/dg,
];
const CONSTANT = /\b(JavaVersion\.VERSION_|JvmTarget\.JVM_)(\d[\d_]*)/g;
const PLATFORM =
  /(?<![\w.])version(?:\s*=\s*|(?:\.set)?\(\s*|[ \t]+)["']?(?<version>(?<=["'])[^"'\n]+|[\w.]+(?:\("[\w.-]+"\))?)/dg;

export const wishForPlugin = (name: string): Wish | undefined => PLUGINS.find(([pattern]) => pattern.test(name))?.[1];

/** Nothing for Micronaut's own modules, which `renameInScript` moves. */
export function wishForLibrary(old: jvm.Coordinates, to: string): Wish | undefined {
  const library = successorOf(old, { declared: [] }) ?? old;
  return wishForPlugin(jvm.nameOf(library)) ?? (RELEASES.has(library.group) ? undefined : wishFor(library, to));
}

/** `$a`, `${a}`, `${project.a}`, `${property("a")}` or a bare `a`. One of the catalog is `libs.versions.a`. */
export function variableIn(text: string): string | undefined {
  const alias =
    /^\$?\{?libs\.versions\.([\w.]+?)(?:\.asProvider\(\))?(?:\.get(?:\(\))?)?\}?$/.exec(text)?.[1] ??
    /^libs\.findVersion\("([\w.-]+)"\)$/.exec(text)?.[1];
  if (alias) return accessorOf(alias);
  return (
    /^\$?\{?(?:\w+\.)*([A-Za-z]\w*)\}?$/.exec(text)?.[1] ??
    /^\$?\{?[\w.]+[[(]["']([\w.-]+)["'][\])]\}?$/.exec(text)?.[1]
  );
}

export function sitesIn(file: string, text: string, to: string): Site[] {
  const { uncommented } = jvm.tokensOf(file, text);
  const site = (span: jvm.Span | undefined, wish: Wish | undefined): Site[] =>
    span && wish ? [{ start: span.start, end: span.end, text: text.slice(span.start, span.end), wish }] : [];
  const extensions = jvm.gradleBlocks(file, text).filter(({ path }) => /(^|\/)micronaut$/.test(path));
  const nested = jvm.gradleBlocks(file, text).filter(({ path }) => /(^|\/)micronaut\//.test(path));
  const isIn = (blocks: jvm.Span[], at: number): boolean => blocks.some(({ start, end }) => start <= at && at < end);
  return [
    ...jvm.gradlePlugins(file, text).flatMap(({ id, version }) => site(version, wishForPlugin(id))),
    ...jvm.gradleDependencies(file, text).flatMap((one) => site(one.spans?.version, wishForLibrary(one, to))),
    ...LEVELS.flatMap((level) => [...uncommented.matchAll(level)]).flatMap((match) =>
      site(jvm.groupSpan(match, 'level'), javaWish),
    ),
    ...[...uncommented.matchAll(PLATFORM)]
      .filter(({ index }) => isIn(extensions, index) && !isIn(nested, index))
      .flatMap((match) => site(jvm.groupSpan(match, 'version'), raise('4', to))),
  ];
}

export const accessorOf = (alias: string): string => `libs.versions.${alias.replace(/[-_]/g, '.')}`;

/** The plugin reads `micronautVersion` or the catalog's `micronaut` itself, and Micronaut's generated projects all have `kotlinVersion`. */
export function variableWishes(sites: readonly Site[], to: string): Map<string, Wish[]> {
  const wishes = new Map([
    ['micronautVersion', [raise('4', to)]],
    [accessorOf('micronaut'), [raise('4', to)]],
    ['kotlinVersion', [kotlinWish]],
  ]);
  for (const { text, wish } of sites) {
    const name = variableIn(text);
    // `$version` is the project's own.
    if (name && name !== 'version') wishes.set(name, [...(wishes.get(name) ?? []), wish]);
  }
  return wishes;
}

export function raiseInScript(file: string, text: string, to: string, wishes: ReadonlyMap<string, Wish[]>): string {
  const { uncommented, code } = jvm.tokensOf(file, text);
  const literals = sitesIn(file, text, to).flatMap(({ start, end, text: old, wish }) => {
    const version = wish(old);
    return version ? [{ start, end, text: old.endsWith('!!') ? `${version}!!` : version }] : [];
  });
  // A comparison with the running JVM's version is no language level.
  const constants = [...code.matchAll(CONSTANT)]
    .filter(
      ({ 2: level = '', index }) =>
        javaWish(level.replace('_', '.')) &&
        !/current\(\)|[<>]|[=!]=/.test(code.slice(jvm.lineStart(code, index), index)),
    )
    .map(({ 0: whole, 1: prefix, index }) => ({ start: index, end: index + whole.length, text: `${prefix}${JAVA}` }));
  // `jvmTarget = "11"` may be both a setting and a variable.
  const variables = variableSplices(file, uncommented, wishes).filter(
    (one) => !literals.some(({ start }) => start === one.start),
  );
  return jvm.splice(text, ...literals, ...constants, ...variables);
}

export function variableSplices(file: string, text: string, wishes: ReadonlyMap<string, Wish[]>): jvm.Splice[] {
  // A BOM would hide the first name.
  return jvm.variablesIn(file, text.replace(/^\uFEFF/, ' ')).flatMap(({ variable, value, start }) => {
    const version = agreed(wishes.get(variable) ?? [], value);
    return version ? [{ start, end: start + value.length, text: version }] : [];
  });
}
