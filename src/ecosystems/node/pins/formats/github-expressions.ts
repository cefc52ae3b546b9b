import { isNodeVariable } from '../dialects/named.ts';
import type { Note, Span } from '../pin.ts';
import { groupSpan, slice } from '../splice.ts';
import { get, textAt, type YamlNode } from '../syntax/yaml.ts';
import { cannotGrow, joining, matrixValues } from '../syntax/yaml-matrix.ts';
import type { Variables } from '../variables.ts';

export interface Scope {
  text: string;
  root: YamlNode;
  job: YamlNode;
  step?: YamlNode;
}

const READS_VERSION_FILE = /\.nvmrc|\.node-version|\.tool-versions|\.(?:engines|volta)\.node/;
const PUBLISHES =
  /\b(?:npm|pnpm|yarn|lerna|changeset) publish\b(?!.*--dry-run)|semantic-release|(?<!migrate )\bdeploy\b|docker push/;

/** `${{ … }}`, followed through `env`, `matrix`, `inputs` and `||`. */
export function githubVariables(scope: Scope): Variables {
  return {
    pattern: /\$\{\{([^{}]*)\}\}/dg,
    resolve(reference, within) {
      const body = groupSpan(reference);
      const options = Array.from(body.text.matchAll(/[^|]+/g), (operand) => {
        const literal = /^\s*(?:'([^']*)'|(\d+))\s*$/d.exec(operand[0]);
        if (!literal) return lookUp(operand[0].trim().replace(/\['([\w-]+)'\]/g, '.$1'), scope);
        const { start, text } = groupSpan(literal, literal[1] === undefined ? 2 : 1);
        const from = body.start + operand.index + start;
        return [slice(within, from, from + text.length)];
      });
      return options.every((option) => option !== undefined) ? options.flat() : undefined;
    },
  };
}

function lookUp(expression: string, scope: Scope): Span[] | undefined {
  if (!/^[\w.-]+$/.test(expression)) return undefined;
  const [context, name = '', ...rest] = expression.replace(/^github\.event\.(?=inputs)/, '').split('.');
  if (context === 'matrix') return fromMatrix(scope, name, rest);
  if (context === 'inputs') return fromInputs(scope, name);
  const steps = get(scope.job, 'steps')?.items ?? [];
  if (context === 'steps') return readFromFile(steps.filter((step) => textAt(step, 'id') === name));
  if (context !== 'env') return undefined;
  const setters = steps.filter((step) => /GITHUB_ENV/.test(textAt(step, 'run')) && textAt(step, 'run').includes(name));
  if (setters.length > 0) return readFromFile(setters);
  const declared = [scope.step, scope.job, scope.root].map((node) => get(node, 'env', name)?.scalar).find(Boolean);
  return declared && [declared];
}

/** A step that reads a version file passes on a pin that is moved in that file. */
function readFromFile(steps: YamlNode[]): Span[] | undefined {
  return steps.length > 0 && steps.every((step) => READS_VERSION_FILE.test(textAt(step, 'run'))) ? [] : undefined;
}

function fromInputs({ text, root }: Scope, name: string): Span[] | undefined {
  const inputs = [get(root, 'on', 'workflow_call'), get(root, 'on', 'workflow_dispatch'), root].flatMap(
    (owner) => get(owner, 'inputs', name) ?? [],
  );
  const values = inputs.flatMap((input) => {
    const fallback = get(input, 'default')?.scalar;
    return [...(fallback?.text ? [fallback] : []), ...matrixValues(text, get(input, 'options'))];
  });
  // With no default the caller decides, and a caller's `with` is a pin of its own when the name says so.
  return values.length > 0 || (inputs.length > 0 && isNodeInput(name)) ? values : undefined;
}

export function isNodeInput(name: string): boolean {
  return isNodeVariable(name) || /^node(?:js)?(?:[-_]versions)?$/i.test(name);
}

function fromMatrix({ text, root, job }: Scope, name: string, path: string[]): Span[] | undefined {
  const matrix = get(job, 'strategy', 'matrix');
  const axis = get(matrix, name);
  const computed = (axis ?? matrix)?.scalar;
  if (computed) return listsReleases(root, computed.text) ? [] : undefined;
  const included = matrixValues(text, get(matrix, 'include'), name, ...path);
  const values = axis ? joining(matrixValues(text, axis, ...path), included) : guardAxes(included, matrix);
  if (values.length === 0) return undefined;
  if (publishes(job)) {
    const message = 'This job publishes or deploys, and will now do so once more. Check that it should.';
    return warnOnCopy(values, { code: 'matrix-publishes', message, risk: 3 });
  }
  const listed = axis?.items?.map((item) => textAt(item, ...path)) ?? [];
  if (listed.length > 1 && listed.every((entry) => included.some((span) => span.text === entry))) {
    const message = 'Every other Node version here has settings under `include`. Check whether the new one needs them.';
    return warnOnCopy(values, { code: 'matrix-incomplete', message, risk: 3 });
  }
  return values;
}

/** A matrix that an action fills from the list of Node's releases gains new ones by itself. */
function listsReleases(root: YamlNode, expression: string): boolean {
  const producer = /\bneeds\.([\w-]+)\.outputs\./.exec(expression)?.[1] ?? '';
  const steps = get(root, 'jobs', producer, 'steps')?.items ?? [];
  return steps.some((step) => /\/(?:node\/matrix|node-lts-versions)@/.test(textAt(step, 'uses')));
}

/** A copied `include` entry that still matches an axis would overwrite the entry it was copied from. */
function guardAxes(included: Span[], matrix: YamlNode | undefined): Span[] {
  const axes = (matrix?.pairs ?? []).filter(({ key }) => key !== 'include' && key !== 'exclude');
  const relabelled =
    axes.length === 1 && axes[0]?.key === 'name' && /\d/.test(axes[0].value.items?.at(-1)?.scalar?.text ?? '');
  if (axes.length === 0 || relabelled) return included;
  return included.map(({ entry, ...span }) => ({
    ...span,
    entry: entry && { ...entry, copy: (_, target) => cannotGrow(target) },
  }));
}

function publishes(job: YamlNode): boolean {
  return (get(job, 'steps')?.items ?? []).some(
    (step) => PUBLISHES.test(`${textAt(step, 'run')} ${textAt(step, 'uses')}`) && !/matrix/.test(textAt(step, 'if')),
  );
}

function warnOnCopy(values: Span[], note: Note): Span[] {
  return values.map((span) => {
    const { entry } = span;
    const copy = entry?.copy;
    if (!entry || !copy) return span;
    const warned: typeof copy = (splices, target) => {
      const move = copy(splices, target);
      return { ...move, note: move.note ?? note };
    };
    return { ...span, entry: { ...entry, copy: warned } };
  });
}
