import { imageTag } from '../dialects/image-tag.ts';
import { versionOrImage } from '../dialects/named.ts';
import type { Format, Pin, Span } from '../pin.ts';
import { pinsAt, pinsOfValues, withFallback } from '../place.ts';
import { allPairs, descendants, get, parseYaml, textAt, type YamlNode } from '../syntax/yaml.ts';
import { valuesOf } from '../syntax/yaml-matrix.ts';
import { imagePins, namedPins } from '../syntax/yaml-pins.ts';
import type { Variables } from '../variables.ts';

export const circleci: Format = {
  globs: ['**/.circleci/**/*.{yml,yaml}'],
  mentions: /node|cypress\//i,
  read: ({ text }) =>
    parseYaml(text).flatMap((root) => {
      const orbs = (get(root, 'orbs')?.pairs ?? [])
        .filter(({ value }) => textAt(value).startsWith('circleci/node@'))
        .map(({ key }) => key);
      const variables = parameters(text, root);
      const pins = [...imagePins(root, 'ci', variables), ...orbPins(text, root, orbs, variables)];
      return withFallback(pins, namedPins(text, root, 'ci'));
    }),
};

/** `<< parameters.x >>` takes its default and whatever any caller of the block passes. */
function parameters(text: string, root: YamlNode): Variables {
  const blocks = ['jobs', 'executors', 'commands'].flatMap((section) => get(root, section)?.pairs ?? []);
  const calls = callsByName(root);
  return {
    pattern: /<<\s*(pipeline\.)?parameters\.([\w-]+)\s*>>/dg,
    resolve([, pipeline, name = ''], within) {
      const owner = pipeline
        ? undefined
        : blocks.find(({ value }) => value.start <= within.start && within.start < value.end);
      const parameter = get(pipeline ? root : owner?.value, 'parameters', name);
      const passed = (owner ? (calls.get(owner.key) ?? []) : []).flatMap((call) => argument(text, call, name));
      const values = [
        ...valuesOf(text, get(parameter, 'default')),
        ...valuesOf(text, get(parameter, 'enum')),
        ...passed,
      ];
      return values.length > 0 ? values : undefined;
    },
  };
}

function callsByName(root: YamlNode): Map<string, YamlNode[]> {
  const calls = new Map<string, YamlNode[]>();
  for (const { key, value } of allPairs(root)) {
    if (!value.pairs) continue;
    const name = key === 'executor' ? textAt(value, 'name') : key;
    const known = calls.get(name) ?? [];
    known.push(value);
    calls.set(name, known);
  }
  return calls;
}

function argument(text: string, call: YamlNode, name: string): Span[] {
  const direct = get(call, name)?.scalar;
  return [...(direct ? [direct] : []), ...valuesOf(text, get(call, 'matrix', 'parameters', name))];
}

function orbPins(text: string, root: YamlNode, orbs: string[], variables: Variables): Pin[] {
  const ofNodeOrb = (name: string) => name.includes('/') && orbs.includes(name.split('/')[0] ?? '');
  const calls = allPairs(root)
    .filter(({ key }) => ofNodeOrb(key))
    .flatMap(({ key, value }) => {
      // In the orb's other commands, `version` is that of a package manager or a cache.
      const names = /\/(?:test|run)$/.test(key) ? ['version'] : ['node-version'];
      return names.flatMap((name) => pinsOfValues(argument(text, value, name), versionOrImage, 'ci', variables));
    });
  const executors = descendants(root)
    .filter((node) => ofNodeOrb(textAt(node, 'name')) || textAt(node, 'name').endsWith('/node'))
    .flatMap((node) => pinsAt(get(node, 'tag')?.scalar, imageTag, 'ci', variables));
  return [...calls, ...executors];
}
