import { isNodeVariable } from '../dialects/named.ts';
import { version } from '../dialects/version.ts';
import type { Format } from '../pin.ts';
import { pinsOfValues } from '../place.ts';
import { allPairs, get, parseYaml } from '../syntax/yaml.ts';
import { matrixValues, valuesOf } from '../syntax/yaml-matrix.ts';

export const appveyor: Format = {
  globs: ['**/{.,}appveyor.yml'],
  mentions: /node/i,
  read: ({ text }) =>
    parseYaml(text).flatMap((root) => {
      const environment = get(root, 'environment');
      const names = new Set(allPairs(environment).map(({ key }) => key));
      return [...names].filter(isNodeVariable).flatMap((name) => {
        const values = [
          ...valuesOf(text, get(environment, name)),
          ...matrixValues(text, get(environment, 'matrix'), name),
        ];
        return pinsOfValues(values, version, 'ci');
      });
    }),
};
