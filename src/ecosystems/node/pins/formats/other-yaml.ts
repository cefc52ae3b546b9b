import { posix } from 'node:path';
import { image } from '../dialects/image.ts';
import { imageTag } from '../dialects/image-tag.ts';
import { namedLiteral } from '../dialects/named.ts';
import type { Format, Pin } from '../pin.ts';
import { pinsAt, reportOnly, withFallback } from '../place.ts';
import { allPairs, descendants, get, parseYaml, textAt, type YamlNode } from '../syntax/yaml.ts';
import { assignments, imagePins, namedPins } from '../syntax/yaml-pins.ts';
import { shellVariables } from '../variables.ts';
import { runtimePins } from './function-runtimes.ts';

/** CI systems whose pins are just images and variables. */
export const imageBasedCi: Format = {
  globs: [
    '**/{bitbucket-pipelines,.drone,.woodpecker,.cirrus,cloudbuild,render}{,[.-]*}.{yml,yaml}',
    '**/.{woodpecker,buildkite}/*.{yml,yaml}',
  ],
  mentions: /node|cypress\//i,
  read: ({ text }) =>
    parseYaml(text).flatMap((root) => {
      const declared = descendants(root).flatMap(assignments);
      const variables = shellVariables((name) => {
        const values = declared.filter((variable) => variable.name === name).map(({ value }) => value);
        return values.length > 0 ? values : undefined;
      });
      // Cloud Build calls a step's image its name.
      const builders = (get(root, 'steps')?.items ?? [])
        .filter((step) => !get(step, 'image') && textAt(step, 'name').includes('node:'))
        .flatMap((step) => pinsAt(get(step, 'name')?.scalar, image, 'ci', variables));
      return withFallback([...imagePins(root, 'ci', variables), ...builders], namedPins(text, root, 'ci'));
    }),
};

/** Any other YAML: moved where its content tells what it is, and otherwise reported. */
export const otherYaml: Format = {
  globs: ['**/!(pnpm-lock).{yml,yaml}'],
  mentions:
    /nodejs\d|runtime: *["']?nodejs|(?:image|container): .{0,200}\bnode:(?:[\d$]|[a-z]{3})|repository: *["']?(?:\S{0,200}library\/)?node["']?\s|node(?:js)?_?version: *["']?v?\d\d|\bnodejs: *["']?\d\d/i,
  read: ({ path, text }) =>
    parseYaml(text).flatMap((root) => {
      const deploysFunctions =
        text.includes('AWS::') || get(root, 'runtime') || /^(?:app|template)\b|function/.test(posix.basename(path));
      const runsContainers = get(root, 'kind') ?? get(root, 'services');
      const runtimes = runtimePins(text, root);
      const images = imagePins(
        root,
        'runtime',
        shellVariables(() => undefined),
      );
      const known = [
        ...(deploysFunctions ? runtimes : runtimes.map((pin) => reportOnly(pin))),
        ...(runsContainers ? images : images.map((pin) => reportOnly(pin))),
      ];
      return withFallback(
        known,
        [...namedPins(text, root, 'other'), ...toolPins(root)].map((pin) => reportOnly(pin)),
      );
    }),
};

/** Helm's `repository` and `tag`, and the tool lists of CodeBuild and Read the Docs. */
function toolPins(root: YamlNode): Pin[] {
  return allPairs(root).flatMap(({ key, value }) => {
    if (key === 'runtime-versions' || key === 'tools')
      return pinsAt(get(value, 'nodejs')?.scalar, namedLiteral, 'other');
    const official = /(?:^|library\/)node$/.test(textAt(value, 'repository'));
    return official ? pinsAt(get(value, 'tag')?.scalar, imageTag, 'other') : [];
  });
}
