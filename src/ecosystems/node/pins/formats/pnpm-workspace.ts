import { typesRange } from '../dialects/types-range.ts';
import { version } from '../dialects/version.ts';
import type { Format } from '../pin.ts';
import { pinsAt } from '../place.ts';
import { allPairs, get, parseYaml } from '../syntax/yaml.ts';
import { guardLockfile } from './package-json.ts';

export const pnpmWorkspace: Format = {
  globs: ['**/pnpm-workspace.yaml'],
  mentions: /node/i,
  read({ path, text }, repository) {
    const [root] = parseYaml(text);
    const types = ['catalog', 'catalogs', 'overrides']
      .flatMap((section) => allPairs(get(root, section)))
      .filter(({ key }) => key === '@types/node')
      .flatMap(({ value }) => pinsAt(value.scalar, typesRange('replace'), 'dependency'));
    return [
      ...pinsAt(get(root, 'useNodeVersion')?.scalar, version, 'developer'),
      ...pinsAt(get(root, 'nodeVersion')?.scalar, version, 'other'),
      ...guardLockfile(types, path, repository),
    ];
  },
};
