import type { Span } from '../groovy/tree.ts';
import type { Conversion } from './conversion.ts';
import { type Item, type Place, RESULT, type Step, type WorkflowStep } from './items.ts';
import { type Dialect, dedented, scriptOf, sh } from './shell-text.ts';
import { flattened, inert, isForeign, type Reference, refuse, textOf, type Value } from './value.ts';

/** What holds for the steps of one block. */
export interface Scope {
  conversion: Conversion;
  /** Where its items go. */
  out: Item[];
  stage: string;
  /** For the pipeline's own `environment`, which holds to its end. */
  isOutermost?: boolean;
  place: Place;
  conditions: readonly string[];
  preludes: readonly Step[];
  env: ReadonlyMap<string, Reference>;
  dir?: Value;
  minutes?: number;
  /** Where images are pushed, if not to Docker Hub. */
  registry?: string;
  /** The functions that are being written out. */
  calls: readonly string[];
}

const WINDOWS_SHELLS = { bat: 'cmd', powershell: 'powershell' };
const SHELLS_ELSEWHERE = { bat: 'cmd /D /E:ON /V:OFF /S /C "CALL "{0}""', powershell: 'pwsh' };

export const isWindows = ({ runsOn }: Place): boolean => /windows/i.test(String(runsOn));

function stepOf(scope: Scope, origin: Span, fields: WorkflowStep, more: Partial<Step> = {}): Step {
  const { conversion, stage, place, conditions, preludes, minutes } = scope;
  conversion.count();
  const env = { ...(fields.run === undefined ? {} : declaredIn(scope)), ...fields.env };
  const all = {
    name: inert(stage),
    ...fields,
    env: Object.keys(env).length > 0 ? env : undefined,
    'timeout-minutes': minutes ?? fields['timeout-minutes'],
  };
  return { type: 'step', fields: all, origin, stage, place, conditions, preludes, ...more };
}

/** What a step must declare itself, as the workflow's variable of that name is missing or differs. */
function declaredIn({ env, conversion }: Scope): Record<string, string> {
  const declared = [...env].flatMap(([name, reference]) =>
    reference.from === 'declaration' ? [[name, textOf([reference])]] : [],
  );
  return Object.fromEntries(
    declared.filter(([name = '', text]) => conversion.env.get(name) !== text || conversion.assigned.has(name)),
  );
}

interface Command extends Partial<Step> {
  dialect?: Dialect;
  name?: string;
  id?: string;
  shell?: string;
  env?: Record<string, string>;
}

export function commandOf(scope: Scope, origin: Span, script: Value, command: Command = {}): Step {
  const { dialect = 'sh', name, id, shell, env: given, ...more } = command;
  const env: Record<string, string> = { ...given };
  const seen: Record<string, string> = { ...Object.fromEntries(scope.conversion.env), ...declaredIn(scope) };
  const nameOf = (reference: Reference): string => {
    if (reference.from === 'step' || reference.from === 'machine') return reference.name;
    const text = textOf([reference]);
    let free = reference.name;
    while ((env[free] ?? seen[free] ?? (scope.conversion.assigned.has(free) ? '' : text)) !== text) free += '_';
    if (seen[free] !== text) env[free] = text;
    return free;
  };
  const run = inert(dedented(scriptOf(script, dialect, nameOf))) || ':';
  const onWindows = isWindows(scope.place);
  const usual =
    dialect === 'sh' ? (onWindows ? 'bash' : undefined) : (onWindows ? WINDOWS_SHELLS : SHELLS_ELSEWHERE)[dialect];
  const dir = more.isFileless ? undefined : scope.dir && textOf(scope.dir);
  const fields = { ...(name && { name: inert(name) }), id, env, 'working-directory': dir, shell: shell ?? usual, run };
  return stepOf(scope, origin, fields, more);
}

export function addCommand(scope: Scope, origin: Span, script: Value, command?: Command): void {
  scope.out.push(commandOf(scope, origin, script, command));
}

/** Steps that a user or a model wrote. Like any other, they run in the folder of their `dir` block. */
export function addWritten(scope: Scope, origin: Span, steps: readonly WorkflowStep[]): void {
  for (const fields of steps) {
    const own = fields['working-directory'];
    const dir = fields.run !== undefined && scope.dir && !own?.startsWith('/') && [textOf(scope.dir), own ?? []].flat();
    scope.out.push(stepOf(scope, origin, dir ? { ...fields, 'working-directory': dir.join('/') } : fields));
  }
}

export function addAction(scope: Scope, origin: Span, uses: string, inputs: WorkflowStep['with']): void {
  scope.out.push(stepOf(scope, origin, { uses, with: inputs }));
}

/** A step that gives later ones the variable `name`. Its `script` leaves that in `value`. */
export function setterOf(scope: Scope, origin: Span, name: string, script: Value, command?: Command): Step {
  if (!/^[A-Za-z_]\w*$/.test(name)) refuse(`${name} is no name of a variable`);
  // No value can hold a delimiter that is new each time, and so none can set another variable.
  const store = `\nend=$(mktemp -u)\nprintf '%s\\n' "${name}<<$end" "$value" "$end" >> "$GITHUB_ENV"`;
  const step = commandOf(scope, origin, [...script, store], { name: `Set ${name}`, ...command });
  const { assigned, foreign } = scope.conversion;
  assigned.add(name);
  if (flattened(script).some((part) => isForeign(part, foreign))) foreign.add(name);
  return step;
}

export const holding = (value: Value): Value => sh`value=${value}`;

export const noteResult = (result: string): string => `echo '${RESULT}=${result}' >> "$GITHUB_ENV"`;

/** A path of the pipeline's, from the root of the workspace. */
export function pathIn({ dir }: Scope, path: Value): Value {
  const [first] = flattened(path);
  const isAbsolute =
    typeof first === 'string' ? /^(\/|[A-Za-z]:)/.test(first) : /WORKSPACE|HOME/.test(first?.name ?? '');
  return dir && !isAbsolute ? [...dir, '/', ...path] : path;
}
