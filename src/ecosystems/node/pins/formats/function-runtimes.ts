import { functionRuntime } from '../dialects/runtime.ts';
import { version } from '../dialects/version.ts';
import { unfollowed } from '../moves.ts';
import type { Format, Pin } from '../pin.ts';
import { pinsAt, pinsOfValues, reportOnly } from '../place.ts';
import { allPairs, get, parseYaml, textAt, type YamlNode } from '../syntax/yaml.ts';
import { valuesOf } from '../syntax/yaml-matrix.ts';

export const serverless: Format = {
  globs: ['**/serverless{,[.-]*}.{yml,yaml,json}'],
  mentions: /runtime/i,
  read: ({ text }) =>
    parseYaml(text).flatMap((root) => {
      const outside = allPairs(root)
        .filter(({ key, value }) => key === 'runtime' && /\$\{(?!self:)/.test(textAt(value)))
        .filter(({ value }) => !/nodejs|python|java|ruby|dotnet|provided/.test(textAt(value)))
        .flatMap(({ value }) => pinsAt(value.scalar, unfollowed, 'runtime'));
      const provider = textAt(root, 'provider', 'name');
      const known = /^(?:aws|google|azure|)$/.test(provider);
      const advice = 'Check which runtimes this provider has.';
      return [...runtimePins(text, root).map((pin) => (known ? pin : reportOnly(pin, advice))), ...outside];
    }),
};

/** Files known by name. JSON is read as YAML, so that its lists grow in the same way. */
export const functionSettings: Format = {
  globs: [
    '**/firebase.json',
    '**/{,*[.-]}{template,cfn,cloudformation}{,[.-]*}.json',
    '**/{cloudformation,cfn}/**/*.json',
    '**/*.template',
  ],
  mentions: /(?:Runtime|runtime|Default)"?\s*:\s*["']?nodejs\d/,
  read: ({ text }) => parseYaml(text).flatMap((root) => runtimePins(text, root)),
};

/** Every value that is a runtime's name, since variables, parameters and mappings may all hold one. */
export function runtimePins(text: string, root: YamlNode): Pin[] {
  const flexible = get(root, 'runtime_config', 'runtime_version')?.scalar;
  return [
    ...allPairs(root).flatMap(({ value }) =>
      // A list (a layer's compatible runtimes, a parameter's allowed values) gains the target.
      pinsOfValues(valuesOf(text, value), functionRuntime, value.items ? 'other' : 'runtime'),
    ),
    ...(textAt(root, 'runtime') === 'nodejs' ? pinsAt(flexible, version, 'runtime') : []),
  ];
}
