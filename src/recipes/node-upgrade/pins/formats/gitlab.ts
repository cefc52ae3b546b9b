import { isNodeVariable, namedLiteral } from '../dialects/named.ts';
import type { Format, Span } from '../pin.ts';
import { withFallback } from '../place.ts';
import { get, parseYaml, textAt, type YamlNode } from '../syntax/yaml.ts';
import { matrixValues } from '../syntax/yaml-matrix.ts';
import { imagePins, namedPins, pinsOfValues } from '../syntax/yaml-pins.ts';
import { shellVariables } from '../variables.ts';

export const gitlab: Format = {
  globs: ['**/{,*}.gitlab-ci{,[.-]*}.{yml,yaml}', '**/.gitlab{,-ci}/**/*.{yml,yaml}'],
  mentions: /node|cypress\//i,
  read: ({ text }) =>
    parseYaml(text).flatMap((root) => {
      // Templates, `extends` and the default image let any job set a variable that another block reads.
      const owners = [root, ...(root.pairs ?? []).map((pair) => pair.value)];
      const images = (root.pairs ?? []).flatMap((pair) => {
        const variables = shellVariables((name) => {
          const own = declared(text, pair.value, name);
          const inherited = pair.key.startsWith('.') || pair.key === 'image' || pair.key === 'default';
          const readers = inherited ? owners.filter((job) => job === root || !get(job, 'image')) : [root];
          const others = own.length > 0 && !inherited ? [] : readers.flatMap((job) => declared(text, job, name));
          const templates = own.length > 0 ? [] : parents(root, pair.value).flatMap((job) => declared(text, job, name));
          const values = [...own, ...templates, ...others];
          return values.length > 0 ? values : undefined;
        });
        return imagePins({ ...root, pairs: [pair] }, 'ci', variables);
      });
      const matrices = owners.flatMap((job) => {
        const names = (get(job, 'parallel', 'matrix')?.items ?? []).flatMap((row) => row.pairs ?? []);
        return [...new Set(names.map(({ key }) => key).filter(isNodeVariable))].flatMap((name) =>
          pinsOfValues(declared(text, job, name), namedLiteral, 'ci'),
        );
      });
      return withFallback(withFallback(images, matrices), namedPins(text, root, 'ci'));
    }),
};

function declared(text: string, job: YamlNode, name: string): Span[] {
  const matrix = get(job, 'parallel', 'matrix');
  const listed = (matrix?.items ?? []).flatMap((row) => {
    const values = get(row, name);
    return values?.items ? matrixValues(text, values) : [];
  });
  const variable = get(job, 'variables', name);
  const plain = variable?.scalar ?? get(variable, 'value')?.scalar;
  return [...listed, ...(matrix?.items ? matrixValues(text, matrix, name) : []), ...(plain ? [plain] : [])];
}

function parents(root: YamlNode, job: YamlNode): YamlNode[] {
  const names = get(job, 'extends')?.items?.map((item) => textAt(item)) ?? [textAt(job, 'extends')];
  return names.flatMap((name) => get(root, name) ?? []);
}
