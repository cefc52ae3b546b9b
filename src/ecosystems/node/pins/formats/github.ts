import { posix } from 'node:path';
import { image } from '../dialects/image.ts';
import { isNodeVariable, namedLiteral, namedValue, versionOrImage } from '../dialects/named.ts';
import { actionRuntime } from '../dialects/runtime.ts';
import { version } from '../dialects/version.ts';
import { manual, unfollowed } from '../moves.ts';
import type { Format, Pin, Reading, Repository } from '../pin.ts';
import { pinsAt, withFallback } from '../place.ts';
import { slice } from '../splice.ts';
import { blankComments } from '../syntax/lines.ts';
import { get, parseYaml, textAt } from '../syntax/yaml.ts';
import { assignments, imagePins } from '../syntax/yaml-pins.ts';
import { githubVariables, isNodeInput, type Scope } from './github-expressions.ts';

const MOVED_ELSEWHERE = /^(?:\.nvmrc|\.(?:n-)?node-version|\.tool-versions|package\.json|\.?mise\.toml)$/;
const EXPRESSION = /\$\{\{([^{}]*)\}\}/g;
const SELECTS_NODE =
  /(?:\b(?:nvm|fnm) +(?:install|use)(?: +--?[\w-]+)* +|(?<![\w/@-])node[:@]|\bNODE_VERSION=|nodesource\.com\/setup_)["']?v?$/;

/** Workflows and actions, which Gitea and Forgejo share with GitHub. */
export const github: Format = {
  globs: ['**/.{github,gitea,forgejo}/{workflows,workflow-templates}/*.{yml,yaml}', '**/action.{yml,yaml}'],
  mentions: /node|nvm|cypress\/|uses: *["']?\.\//i,
  read: ({ text }, repository) =>
    parseYaml(text).flatMap((root) => {
      const runs = get(root, 'runs');
      const jobs = runs ? [runs] : (get(root, 'jobs')?.pairs ?? []).map((pair) => pair.value);
      const scopes = jobs.flatMap((job): Scope[] => [
        { text, root, job },
        ...(get(job, 'steps')?.items ?? []).map((step) => ({ text, root, job, step })),
      ]);
      const used = [
        ...pinsAt(get(runs, 'using')?.scalar, actionRuntime, 'runtime'),
        ...scopes.flatMap((scope) => [...inputPins(scope, repository), ...containerPins(scope)]),
      ];
      const scripted = withFallback(used, scopes.flatMap(scriptPins));
      return withFallback(scripted, [{ text, root, job: root }, ...scopes].flatMap(namedEnv));
    }),
};

function inputPins(scope: Scope, repository: Repository): Pin[] {
  const owner = scope.step ?? scope.job;
  const variables = githubVariables(scope);
  const setsUpNode = /\/setup-node(?:@|$)/i.test(textAt(owner, 'uses'));
  const passedOn = localNodeInputs(textAt(owner, 'uses'), repository);
  return assignments(get(owner, 'with')).flatMap(({ name, value }) => {
    if (name === 'node-version-file') return pinsAt(value, versionFileName, 'other', variables);
    if (setsUpNode) return /^(?:node-)?version$/.test(name) ? pinsAt(value, version, 'ci', variables) : [];
    if (name === 'node') return pinsAt(value, namedValue, 'ci', variables);
    return isNodeInput(name) || passedOn.includes(name) ? pinsAt(value, nodeInput, 'ci', variables) : [];
  });
}

/** Some actions take a switch, a file name or a list where others take a version. */
function nodeInput(text: string): Reading | undefined {
  if (/^(?:true|false)$/.test(text) || MOVED_ELSEWHERE.test(posix.basename(text))) return undefined;
  const majors = /[,[]/.test(text) ? Array.from(text.matchAll(/(?<![\d.])\d+/g), Number) : [];
  if (majors.length === 0) return versionOrImage(text);
  const highest = majors.reduce((a, b) => Math.max(a, b));
  return manual(text, highest, 'Add the new version to this list by hand.');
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

/** Expressions that a script hands to a version manager or an image, and axes that are named for Node. */
function scriptPins(scope: Scope): Pin[] {
  if (!scope.step) return [];
  const { start, end } = scope.step;
  const source = blankComments(scope.text.slice(start, end));
  return Array.from(source.matchAll(EXPRESSION)).flatMap((match) => {
    const span = { start: start + match.index, text: match[0] };
    if (SELECTS_NODE.test(source.slice(Math.max(match.index - 80, 0), match.index))) {
      return pinsAt(span, versionOrImage, 'ci', githubVariables(scope));
    }
    const axis = /^matrix\.([\w-]+)$/.exec(match[1]?.trim() ?? '')?.[1] ?? '';
    return isNodeVariable(axis) ? pinsAt(span, namedLiteral, 'ci', githubVariables(scope)) : [];
  });
}

/** The inputs that a workflow or action of this repository passes on as a Node version. */
function localNodeInputs(uses: string, repository: Repository): string[] {
  if (!uses.startsWith('./')) return [];
  const callee = ['', 'action.yml', 'action.yaml'].map((name) => repository.textOf(posix.join(uses, name))).join('\n');
  return Array.from(callee.matchAll(/node(?:-version)?: *["']?\$\{\{ *inputs\.([\w-]+)/g), (match) => match[1] ?? '');
}

function namedEnv(scope: Scope): Pin[] {
  return assignments(get(scope.step ?? scope.job, 'env'))
    .filter(({ name }) => isNodeVariable(name))
    .flatMap(({ value }) => pinsAt(value, namedLiteral, 'ci', githubVariables(scope)));
}
