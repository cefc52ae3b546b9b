import { version } from '../dialects/version.ts';
import type { Format, Span } from '../pin.ts';
import { pinsAt, withFallback } from '../place.ts';
import { allPairs, descendants, get, parseYaml, textAt, type YamlNode } from '../syntax/yaml.ts';
import { matrixValues } from '../syntax/yaml-matrix.ts';
import { assignments, imagePins, namedPins } from '../syntax/yaml-pins.ts';
import type { Variables } from '../variables.ts';

export const azurePipelines: Format = {
  globs: [
    '**/{.,}azure-pipeline*.{yml,yaml}',
    '**/{.azure-pipelines,azure-pipelines,.azuredevops,.pipelines}/**/*.{yml,yaml}',
  ],
  mentions: /node/i,
  read: ({ text }) =>
    parseYaml(text).flatMap((root) => {
      const variables: Variables = {
        pattern: /\$\(([\w.]+)\)|\$\{\{\s*(?:variables|parameters)\.([\w.]+)\s*\}\}/dg,
        resolve([, macro, template]) {
          const values = declared(text, root, macro ?? template ?? '');
          return values.length > 0 ? values : undefined;
        },
      };
      const tasks = descendants(root)
        .filter((step) => /^(?:NodeTool|UseNode)@/i.test(textAt(step, 'task')))
        .map((step) => get(step, 'inputs', 'versionSpec') ?? get(step, 'inputs', 'version'))
        .flatMap((input) => pinsAt(input?.scalar, version, 'ci', variables));
      return withFallback([...tasks, ...imagePins(root, 'ci', variables)], namedPins(text, root, 'ci'));
    }),
};

function declared(text: string, root: YamlNode, name: string): Span[] {
  return allPairs(root).flatMap(({ key, value }) => {
    if (key === 'matrix') return matrixValues(text, value, name);
    if (key !== 'variables' && key !== 'parameters') return [];
    const choices = (value.items ?? []).filter((item) => textAt(item, 'name') === name);
    return [
      ...assignments(value).flatMap((variable) => (variable.name === name ? [variable.value] : [])),
      ...choices.flatMap((item) => matrixValues(text, get(item, 'values'))),
    ];
  });
}
