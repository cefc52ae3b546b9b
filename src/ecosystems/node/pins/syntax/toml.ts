import { parse, TomlError } from 'smol-toml';
import { MAX_NESTING, tooDeep, Unreadable } from '../limits.ts';
import type { Span } from '../pin.ts';
import { lineStarts } from './lines.ts';

const MAX_PROBES = 50;
const PROBE = '987654321';

/** The strings and numbers whose path, joined with `/`, matches. */
export function tomlValues(text: string, path: RegExp): Span[] {
  return [...leaves(text)].filter(([key]) => path.test(key)).map(([key, value]) => position(text, key, value));
}

/** The parser keeps no positions, so each place that spells the value is changed until the right key changes. */
function position(text: string, key: string, value: string): Span {
  let start = text.indexOf(value);
  for (let probes = 0; start >= 0 && probes < MAX_PROBES; probes++) {
    try {
      const probed = text.slice(0, start) + PROBE + text.slice(start + value.length);
      if (leaves(probed).get(key) === PROBE) return { start, text: value };
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
    }
    start = text.indexOf(value, start + 1);
  }
  return { start: Math.max(text.search(/node/i), 0), text: value, sealed: true };
}

function leaves(text: string): Map<string, string> {
  const found = new Map<string, string>();
  const walk = (value: unknown, path: string[]): void => {
    if (path.length > MAX_NESTING) throw tooDeep(0);
    if (typeof value === 'string' || typeof value === 'number') found.set(path.join('/'), String(value));
    else for (const [key, inner] of Object.entries(value ?? {})) walk(inner, [...path, key]);
  };
  try {
    walk(parse(text, { maxDepth: MAX_NESTING }), []);
  } catch (error) {
    if (error instanceof TomlError) throw new Unreadable('is not valid TOML', lineStarts(text)[error.line - 1]);
    throw error;
  }
  return found;
}
