import { version } from '../dialects/version.ts';
import { Unreadable } from '../limits.ts';
import type { Format } from '../pin.ts';
import { pinsAt } from '../place.ts';

/** Files that hold one version. nvm also allows comments and `key=value` lines. */
export const versionFile: Format = {
  globs: ['**/.nvmrc', '**/.node-version', '**/.n-node-version'],
  read({ text }) {
    const [first, second] = Array.from(text.matchAll(/^[^#\r\n]+/gm))
      .map((line) => ({ start: line.index + line[0].search(/\S/), text: line[0].trim() }))
      .filter((line) => line.text !== '' && !/^[\w-]+\s*=/.test(line.text));
    if (second) throw new Unreadable('names more than one version', second.start);
    return pinsAt(first, version, 'developer');
  },
};
