import { isNodeVariable, namedLiteral } from '../dialects/named.ts';
import type { Format, Span } from '../pin.ts';
import { pinsOfValues, withFallback } from '../place.ts';
import { get, parseYaml, textAt, type YamlNode, type YamlPair } from '../syntax/yaml.ts';
import { matrixValues } from '../syntax/yaml-matrix.ts';
import { imagePins, namedPins } from '../syntax/yaml-pins.ts';
import { shellVariables } from '../variables.ts';

export const gitlab: Format = {
  globs: ['**/{,*}.gitlab-ci{,[.-]*}.{yml,yaml}', '**/.gitlab{,-ci}/**/*.{yml,yaml}'],
  mentions: /node|cypress\//i,
  read: ({ text }) =>
    parseYaml(text).flatMap((root) => {
      const owners = [root, ...(root.pairs ?? []).map((pair) => pair.value)];
      const inheritors = owners.filter((job) => job === root || !get(job, 'image'));
      const images = (root.pairs ?? []).flatMap((block) => {
        const variables = shellVariables((name) => {
          const values = settersFor(text, root, inheritors, block, name).flatMap((owner) =>
            declared(text, owner, name),
          );
          return values.length > 0 ? values : undefined;
        });
        return imagePins({ ...root, pairs: [block] }, 'ci', variables);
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

/** The blocks whose value of a variable can reach this block's image. */
function settersFor(
  text: string,
  root: YamlNode,
  inheritors: YamlNode[],
  { key, value }: YamlPair,
  name: string,
): YamlNode[] {
  const shared = key.startsWith('.') || key === 'image' || key === 'default';
  if (!shared) return declared(text, value, name).length > 0 ? [value] : [...parents(root, value), root];
  return [...new Set([value, ...parents(root, value), ...inheritors])];
}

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
