import { posix } from 'node:path';
import { isNodeVariable, namedLiteral } from '../dialects/named.ts';
import type { Format } from '../pin.ts';
import { reportOnly, withFallback } from '../place.ts';
import { allPairs, get, parseYaml, textAt } from '../syntax/yaml.ts';
import { assignments, imagePins, namedPins } from '../syntax/yaml-pins.ts';
import { shellVariables } from '../variables.ts';
import { buildArgumentPins } from './build-arguments.ts';
import { settings } from './settings-file.ts';

export const compose: Format = {
  globs: ['**/{docker-,podman-,}compose{,[._-]*}.{yml,yaml}', '**/*.{docker-,}compose.{yml,yaml}'],
  mentions: /node|cypress|args/i,
  read({ path, text }, repository) {
    const folder = posix.dirname(path);
    const env = settings(repository.textOf(posix.join(folder, '.env')) ?? '');
    const movedInEnv = (name: string) =>
      isNodeVariable(name) && env.some((line) => line.name === name && namedLiteral(line.value.text));
    const variables = shellVariables((name) => (movedInEnv(name) ? [] : undefined));
    return parseYaml(text).flatMap((root) => {
      const builds = allPairs(root).filter(({ key }) => key === 'build');
      const buildPins = builds.flatMap(({ value: build }) => {
        const dockerfile = posix.join(folder, textAt(build, 'context'), textAt(build, 'dockerfile') || 'Dockerfile');
        return buildArgumentPins(assignments(get(build, 'args')), repository.textOf(dockerfile), 'runtime', variables);
      });
      // Beside `build`, `image` is the name given to the result.
      const built = (get(root, 'services')?.pairs ?? []).filter(({ value }) => get(value, 'build'));
      const results = built.flatMap(({ value }) => imagePins(value, 'other', variables));
      const pulled = withFallback(
        results.map((pin) => reportOnly(pin)),
        imagePins(root, 'runtime', variables),
      );
      return withFallback([...pulled, ...buildPins], namedPins(text, root, 'other'));
    });
  },
};
