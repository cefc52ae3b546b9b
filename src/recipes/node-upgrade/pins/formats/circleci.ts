import { imageTag } from '../dialects/image-tag.ts';
import { versionOrImage } from '../dialects/named.ts';
import type { Format, Pin, Span } from '../pin.ts';
import { pinsAt, withFallback } from '../place.ts';
import { allPairs, descendants, get, parseYaml, textAt, type YamlNode, type YamlPair } from '../syntax/yaml.ts';
import { valuesOf } from '../syntax/yaml-matrix.ts';
import { imagePins, namedPins, pinsOfValues } from '../syntax/yaml-pins.ts';
import type { Variables } from '../variables.ts';

export const circleci: Format = {
  globs: ['**/.circleci/**/*.{yml,yaml}'],
  mentions: /node|cypress\//i,
  read: ({ text }) =>
    parseYaml(text).flatMap((root) => {
      const blocks = (root.pairs ?? []).flatMap((pair) =>
        /^(?:jobs|executors|commands)$/.test(pair.key) ? (pair.value.pairs ?? []) : [pair],
      );
      const orbs = (get(root, 'orbs')?.pairs ?? [])
        .filter(({ value }) => textAt(value).startsWith('circleci/node@'))
        .map(({ key }) => key);
      const pins = blocks.flatMap((block) => {
        const variables = parameters(text, root, block);
        const scope = { ...root, pairs: [block] };
        return [...imagePins(scope, 'ci', variables), ...orbPins(text, scope, orbs, variables)];
      });
      return withFallback(pins, namedPins(text, root, 'ci'));
    }),
};

/** `<< parameters.x >>` takes its default and whatever any caller of the block passes. */
function parameters(text: string, root: YamlNode, block: YamlPair): Variables {
  const blocks = ['jobs', 'executors', 'commands'].flatMap((section) => get(root, section)?.pairs ?? []);
  return {
    pattern: /<<\s*(pipeline\.)?parameters\.([\w-]+)\s*>>/dg,
    resolve([, pipeline, name = ''], within) {
      // A value passed by a caller may refer to the caller's own parameters.
      const owner = blocks.find(({ value }) => value.start <= within.start && within.start < value.end) ?? block;
      const parameter = get(pipeline ? root : owner.value, 'parameters', name);
      const passed = pipeline ? [] : callsOf(root, owner.key).flatMap((call) => argument(text, call, name));
      const values = [
        ...valuesOf(text, get(parameter, 'default')),
        ...valuesOf(text, get(parameter, 'enum')),
        ...passed,
      ];
      return values.length > 0 ? values : undefined;
    },
  };
}

function callsOf(root: YamlNode, name: string): YamlNode[] {
  return allPairs(root)
    .filter(({ key, value }) => key === name || (key === 'executor' && textAt(value, 'name') === name))
    .map(({ value }) => value);
}

function argument(text: string, call: YamlNode, name: string): Span[] {
  const direct = get(call, name)?.scalar;
  return [...(direct ? [direct] : []), ...valuesOf(text, get(call, 'matrix', 'parameters', name))];
}

function orbPins(text: string, scope: YamlNode, orbs: string[], variables: Variables): Pin[] {
  const ofNodeOrb = (name: string) => name.includes('/') && orbs.includes(name.split('/')[0] ?? '');
  const calls = allPairs(scope)
    .filter(({ key }) => ofNodeOrb(key))
    .flatMap(({ key, value }) => {
      // In the orb's other commands, `version` is that of a package manager or a cache.
      const names = /\/(?:test|run)$/.test(key) ? ['version'] : ['node-version'];
      return names.flatMap((name) => pinsOfValues(argument(text, value, name), versionOrImage, 'ci', variables));
    });
  const executors = descendants(scope)
    .filter((node) => ofNodeOrb(textAt(node, 'name')) || textAt(node, 'name').endsWith('/node'))
    .flatMap((node) => pinsAt(get(node, 'tag')?.scalar, imageTag, 'ci', variables));
  return [...calls, ...executors];
}
