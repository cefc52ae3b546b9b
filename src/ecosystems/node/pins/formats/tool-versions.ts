import { version } from '../dialects/version.ts';
import type { Format } from '../pin.ts';
import { pinsAt } from '../place.ts';
import { groupSpan } from '../splice.ts';

/** asdf. The first version on a line is the one that runs; the rest are fallbacks. */
export const toolVersions: Format = {
  globs: ['**/.tool-versions'],
  mentions: /node/,
  read: ({ text }) =>
    Array.from(text.matchAll(/^[ \t]*node(?:js)?[ \t]+(?:latest:|prefix:)?([^\s#]+)/dgm)).flatMap((line) =>
      pinsAt(groupSpan(line), version, 'developer'),
    ),
};
