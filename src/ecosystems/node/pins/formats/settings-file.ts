import { isNodeVariable, namedLiteral } from '../dialects/named.ts';
import { version } from '../dialects/version.ts';
import type { Format, Span } from '../pin.ts';
import { pinsAt } from '../place.ts';
import { groupSpan } from '../splice.ts';

export const npmrc: Format = {
  globs: ['**/.npmrc'],
  mentions: /use-node-version/,
  read: ({ text }) =>
    settings(text).flatMap(({ name, value }) =>
      name === 'use-node-version' ? pinsAt(value, version, 'developer') : [],
    ),
};

/** Compose reads its variables from `.env`. */
export const dotenv: Format = {
  globs: ['**/.env', '**/.env.{example,sample,dist,defaults}'],
  mentions: /node\w{0,30}(?:ver|major|tag|image)/i,
  read: ({ text }) =>
    settings(text).flatMap(({ name, value }) => (isNodeVariable(name) ? pinsAt(value, namedLiteral, 'other') : [])),
};

export function settings(text: string): { name: string; value: Span }[] {
  return Array.from(text.matchAll(/^[ \t]*(?:export )?([\w-]+)[ \t]*=[ \t]*["']?([^\s"'#;]+)/dgm), (line) => ({
    name: line[1] ?? '',
    value: groupSpan(line, 2),
  }));
}
