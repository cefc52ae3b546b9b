import { version } from '../dialects/version.ts';
import type { Format } from '../pin.ts';
import { pinsOfValues } from '../place.ts';
import { get, parseYaml, textAt } from '../syntax/yaml.ts';
import { joining, matrixValues, valuesOf } from '../syntax/yaml-matrix.ts';

export const travis: Format = {
  globs: ['**/.travis.yml'],
  mentions: /node/,
  read: ({ text }) =>
    parseYaml(text).flatMap((root) => {
      const include = get(root, 'jobs', 'include') ?? get(root, 'matrix', 'include');
      const listed = valuesOf(text, get(root, 'node_js'));
      const included = matrixValues(text, include, 'node_js');
      // A job that deploys is a pin of its own: a copy of it would deploy twice.
      const deploying = (include?.items ?? [])
        .filter((job) => get(job, 'deploy') || /deploy|release|publish/i.test(textAt(job, 'stage')))
        .flatMap((job) => get(job, 'node_js')?.scalar ?? []);
      const testing = included.filter((value) => !deploying.some(({ start }) => start === value.start));
      return pinsOfValues([...joining(listed, testing), ...deploying], version, 'ci');
    }),
};
