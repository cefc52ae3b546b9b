import ini from 'ini';
import { parse } from 'yaml';
import { DroverError } from '../../../../model/errors.ts';
import type { Environment } from '../../../../workspace/toolchains/toolchain.ts';

export type Tree = Record<string, unknown>;

/** Settings under npm's names, whichever file they came from. */
export type Settings = Record<string, string | string[]>;

export function recordOf(value: unknown): Tree {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? { ...value } : {};
}

export function readYaml(source: string | undefined, file: string): Tree {
  try {
    return recordOf(parse(source ?? '', { uniqueKeys: false, logLevel: 'error' }));
  } catch {
    // The parser's message quotes the line, which may hold a token.
    throw new DroverError('broken-manifest', `${file} is not valid YAML.`, 'Fix it.');
  }
}

export function readNpmrc(source = ''): Settings {
  const entries = Object.entries(ini.parse(source.replace(/^\uFEFF/, '')));
  return Object.fromEntries(
    entries.map(([key, value]) => [key, Array.isArray(value) ? value.map(String) : `${value}`]),
  );
}

/** Yarn 1's `.yarnrc`: a key and a value on each line, either of them quoted or not. */
export function readYarnrc(source = ''): Settings {
  const settings: Settings = {};
  for (const line of source.split('\n')) {
    const [, key, value] = /^\s*("[^"]+"|[^\s#"]+)\s+(.*\S)/.exec(line) ?? [];
    if (key && value) settings[unquote(key).replace(/:$/, '')] = unquote(value);
  }
  return settings;
}

const unquote = (text: string): string => text.replace(/^(["'])(.*)\1$/, '$2');

const VARIABLE = /\$\{(\w+)(\?|:?-[^}]*)?\}/g;

/** Fills in `${NAME}`. A setting that needs a variable which is not set is left out. */
export function expand(settings: Settings, env: Environment): Settings {
  const expanded: Settings = {};
  for (const [key, value] of Object.entries(settings)) {
    let complete = true;
    const fill = (text: string): string =>
      text.replace(VARIABLE, (_, name: string, fallback?: string) => {
        const found = (Object.hasOwn(env, name) && env[name]) || fallback?.replace(/^(\?|:?-)/, '');
        complete &&= Boolean(found);
        return found ?? '';
      });
    const filled = { [fill(key)]: Array.isArray(value) ? value.map(fill) : fill(value) };
    // What is left over would be filled in by the manager, from an environment that holds the user's secrets.
    if (complete && !JSON.stringify(filled).includes('${')) Object.assign(expanded, filled);
  }
  return expanded;
}

/** Names of the variables without which a manager refuses to read this file. */
export function requiredVariables(source = ''): string[] {
  return [...source.matchAll(VARIABLE)].flatMap(([, name, fallback]) => (name && !fallback ? [name] : []));
}

export function pick<T>(record: Record<string, T>, wanted: (key: string) => boolean): Record<string, T> {
  return Object.fromEntries(Object.entries(record).filter(([key]) => wanted(key)));
}
