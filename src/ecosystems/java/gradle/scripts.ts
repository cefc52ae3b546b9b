import { posix } from 'node:path';
import type { Declaration, Spot } from '../build.ts';
import { isUnder } from '../formats/manifest.ts';

interface Variable extends Spot {
  variable: string;
  value: string;
}

const STRING_OR_COMMENT = /"(?:\\.|[^"\\\n]){0,2000}"|'(?:\\.|[^'\\\n]){0,2000}'|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g;
const VERSION = String.raw`(?<version>\$\{[^}\n]{1,100}\}(?=["':@])|[^"':@\n]{1,100})`;
const pair = (key: string): string => String.raw`${key}\s*[:=]\s*["'](?<${key}>[\w.-]+)["']\s*,\s*`;
const NOTATIONS = [
  String.raw`["'](?<group>[\w.-]+):(?<name>[\w.-]+):${VERSION}(?::[\w-]+)?(?:@\w+)?["']`,
  String.raw`${pair('group')}${pair('name')}version\s*[:=]\s*(?:["']${VERSION}["']|(?<bare>[\w.]+))`,
].map((source) => new RegExp(source, 'dg'));
/** `x = "1"`, `val x: String = "1"`, `extra["x"] = "1"`, `set("x", "1")`, `val x by extra("1")` and a map's `x: "1"`. */
const ASSIGNMENT =
  /(?:\b(\w{1,80})(?:: String)?[ \t]*(?:[=:]|by extra\()|(?:\[|set\()["']([\w.-]+)["'](?:\][ \t]*=|,))[ \t]*["'](\d[^"'$\n]*)["'](?![ \t]*\+)/dg;
const PROPERTY = /^[ \t]*([\w.-]+)[ \t]*[=:][ \t]*(\S+)[ \t]*$/dgm;

/** Comments become spaces, so that every position stays. */
export const withoutComments = (script: string): string =>
  script.replace(STRING_OR_COMMENT, (found) => (found.startsWith('/') ? found.replace(/[^\n]/g, ' ') : found));

export function variablesIn(file: string, text: string): Variable[] {
  return [...text.matchAll(file.endsWith('.properties') ? PROPERTY : ASSIGNMENT)].map((match) => ({
    file,
    variable: match[1] ?? match[2] ?? '',
    value: match.at(-1) ?? '',
    start: match.indices?.at(-1)?.[0] ?? 0,
  }));
}

/** Scripts are programs, so this finds only what is spelt out. An install shows which of it is really used. */
export function scriptDeclarations(file: string, code: string, variables: readonly Variable[]): Declaration[] {
  return NOTATIONS.flatMap((notation) => [...code.matchAll(notation)]).flatMap((match): Declaration[] => {
    const { group, name, bare, version = `$${bare}` } = match.groups ?? {};
    // Spring's plugin reads these BOMs apart from any class path.
    const shapesBuild = /mavenBom[\s(]*$/.test(code.slice(Math.max(0, match.index - 20), match.index));
    const declaration = { name: `${group}:${name}`, file, ...(shapesBuild && { shapesBuild }) };
    if (!version.includes('$')) {
      const spot = { file, start: match.indices?.groups?.version?.[0] ?? 0 };
      const continued = /^\s*\+/.test(code.slice(match.index + match[0].length).slice(0, 20));
      return [{ ...declaration, version: version.replace(/!!$/, ''), spot: continued ? undefined : spot }];
    }
    const reference = /^\$(?:\{?(?:\w+\.)*(\w+)\}?|\{[\w.]+[[(]["']([\w.-]+)["'][\])]\})$/.exec(version);
    const found = nearest(variables, reference?.[1] ?? reference?.[2], file);
    if (!found) return [{ ...declaration, version, fixed: 'Its version is computed by the build script.' }];
    const { value, ...spot } = found;
    return [{ ...declaration, version: value, spot }];
  });
}

/** The script's own, else that of the nearest project above, else the only one of that name. */
function nearest(variables: readonly Variable[], name: string | undefined, file: string): Variable | undefined {
  // `$version` is the project's own, which must never move for a dependency's sake.
  const named = variables.filter(({ variable }) => variable === name && name !== 'version');
  const above = named.filter((one) => isUnder(posix.dirname(one.file), file));
  const depth = (one: Variable): number => (one.file === file ? 1000 : one.file.split('/').length);
  return above.sort((a, b) => depth(b) - depth(a))[0] ?? (named.length === 1 ? named[0] : undefined);
}
