import { posix } from 'node:path';
import { image } from '../dialects/image.ts';
import { isNodeVariable, namedLiteral, versionOrImage } from '../dialects/named.ts';
import { actionRuntime } from '../dialects/runtime.ts';
import { version } from '../dialects/version.ts';
import { unfollowed } from '../moves.ts';
import type { Format, Pin, Reading } from '../pin.ts';
import { pinsAt, withFallback } from '../place.ts';
import { slice } from '../splice.ts';
import { get, parseYaml, textAt, type YamlNode } from '../syntax/yaml.ts';
import { assignments, imagePins } from '../syntax/yaml-pins.ts';
import { githubVariables, isNodeInput, type Scope } from './github-expressions.ts';

const MOVED_ELSEWHERE = /^(?:\.nvmrc|\.(?:n-)?node-version|\.tool-versions|package\.json|\.?mise\.toml)$/;

/** Workflows and actions, which Gitea and Forgejo share with GitHub. */
export const github: Format = {
  globs: ['**/.{github,gitea,forgejo}/{workflows,workflow-templates}/*.{yml,yaml}', '**/action.{yml,yaml}'],
  mentions: /node|cypress\//i,
  read: ({ text }) =>
    parseYaml(text).flatMap((root) => {
      const runs = get(root, 'runs');
      const jobs = runs ? [runs] : (get(root, 'jobs')?.pairs ?? []).map((pair) => pair.value);
      const scopes = jobs.flatMap((job): Scope[] => [
        { text, root, job },
        ...(get(job, 'steps')?.items ?? []).map((step) => ({ text, root, job, step })),
      ]);
      const used = [
        ...pinsAt(get(runs, 'using')?.scalar, actionRuntime, 'runtime'),
        ...scopes.flatMap((scope) => [...inputPins(scope), ...containerPins(scope)]),
      ];
      const withMatrices = withFallback(used, scopes.flatMap(namedAxes));
      return withFallback(withMatrices, [root, ...scopes.map(({ job, step }) => step ?? job)].flatMap(namedEnv));
    }),
};

function inputPins(scope: Scope): Pin[] {
  const owner = scope.step ?? scope.job;
  const variables = githubVariables(scope);
  const setsUpNode = /\/setup-node(?:@|$)/i.test(textAt(owner, 'uses'));
  return assignments(get(owner, 'with')).flatMap(({ name, value }) => {
    if (name === 'node-version-file') return pinsAt(value, versionFileName, 'other', variables);
    if (setsUpNode) return /^(?:node-)?version$/.test(name) ? pinsAt(value, version, 'ci', variables) : [];
    if (isNodeInput(name)) return pinsAt(value, nodeInput, 'ci', variables);
    return [];
  });
}

/** Some actions take a switch or a file name where others take a version. */
function nodeInput(text: string): Reading | undefined {
  return /^(?:true|false)$/.test(text) || MOVED_ELSEWHERE.test(posix.basename(text)) ? undefined : versionOrImage(text);
}

function versionFileName(path: string): Reading | undefined {
  return path === '' || MOVED_ELSEWHERE.test(posix.basename(path)) ? undefined : unfollowed(path);
}

function containerPins(scope: Scope): Pin[] {
  const { job, step } = scope;
  const variables = githubVariables(scope);
  const direct = step ? get(step, 'uses')?.scalar : get(job, 'image')?.scalar;
  if (direct?.text.startsWith('docker://')) return pinsAt(slice(direct, 'docker://'.length), image, 'ci', variables);
  if (step) return [];
  const container = get(job, 'container');
  return [
    ...pinsAt(container?.scalar ?? get(container, 'image')?.scalar, image, 'ci', variables),
    ...imagePins(get(job, 'services'), 'other', variables),
  ];
}

/** An axis named for Node that only scripts read. */
function namedAxes(scope: Scope): Pin[] {
  const axes = scope.step ? [] : (get(scope.job, 'strategy', 'matrix')?.pairs ?? []);
  return axes
    .filter(({ key }) => isNodeInput(key) && (isNodeVariable(key) || scope.text.includes(`matrix.${key}`)))
    .flatMap(({ key }) =>
      pinsAt({ start: -1, text: `\${{matrix.${key}}}` }, namedLiteral, 'ci', githubVariables(scope)),
    )
    .map((pin) => ({ ...pin, covers: pin.covers.slice(1) }));
}

function namedEnv(owner: YamlNode): Pin[] {
  return assignments(get(owner, 'env'))
    .filter(({ name }) => isNodeVariable(name))
    .flatMap(({ value }) => pinsAt(value, namedLiteral, 'ci'));
}
