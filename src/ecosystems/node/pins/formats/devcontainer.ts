import { posix } from 'node:path';
import { image } from '../dialects/image.ts';
import { version } from '../dialects/version.ts';
import type { Format } from '../pin.ts';
import { pinsAt } from '../place.ts';
import { jsonStrings, stringAt } from '../syntax/json.ts';
import { buildArgumentPins } from './build-arguments.ts';

export const devcontainer: Format = {
  globs: ['**/{.,}devcontainer.json'],
  mentions: /node|args/i,
  read({ path, text }, repository) {
    const strings = jsonStrings(text);
    const dockerfile = stringAt(strings, 'build', 'dockerfile') ?? stringAt(strings, 'dockerFile');
    const given = strings
      .filter((found) => found.path[0] === 'build' && found.path[1] === 'args')
      .map((found) => ({ name: String(found.path[2]), value: found.span }))
      .filter(({ value }) => value.text !== 'none');
    const features = strings.filter(
      (found) =>
        /^features\/(?:.*\/)?node(?::[\d.]+|:latest)?(?:\/version)?$/.test(found.path.join('/')) &&
        found.span.text !== 'none',
    );
    const built = repository.textOf(posix.join(posix.dirname(path), dockerfile?.text ?? 'Dockerfile'));
    return [
      ...pinsAt(stringAt(strings, 'image'), image, 'runtime'),
      ...features.flatMap(({ span }) => pinsAt(span, version, 'runtime')),
      ...buildArgumentPins(given, built, 'runtime'),
    ];
  },
};
