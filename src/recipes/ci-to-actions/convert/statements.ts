import { type Call, type Closure, descendants, type Expression, pathOf, type Statement } from '../groovy/tree.ts';
import { assign } from './assignment.ts';
import { allOf, not, settled } from './conditions.ts';
import type { CustomCall } from './conversion.ts';
import { withPreludes } from './environment.ts';
import { conditionOf, evaluate } from './evaluate.ts';
import { catching, retried, tolerating } from './failures.ts';
import type { Item, WorkflowStep } from './items.ts';
import { addCommand, addWritten, type Scope } from './scope.ts';
import { BASIC_STEPS } from './steps/basic.ts';
import { imageOf, insideImage, useImage } from './steps/docker.ts';
import { FILE_STEPS } from './steps/files.ts';
import { GIT_STEPS } from './steps/git.ts';
import { MESSAGE_STEPS } from './steps/messages.ts';
import { PLUGIN_STEPS } from './steps/plugins.ts';
import { WRAPPERS } from './steps/wrappers.ts';
import { addInPlaceOf, attempt } from './todo.ts';
import { FOREIGN, refuse, textOf } from './value.ts';
import { own } from './variables.ts';

const STEPS = { ...BASIC_STEPS, ...FILE_STEPS, ...GIT_STEPS, ...MESSAGE_STEPS, ...PLUGIN_STEPS };
const MAX_CALLS = 8;

/** A step that cannot be converted is left to do by itself. Any other statement takes with it the block that it is in. */
function addStatements(body: readonly Statement[], scope: Scope): void {
  for (const node of body) {
    // `deleteDir` and the like may stand with no parentheses.
    const call = node.type === 'name' ? ({ ...node, type: 'call', args: [], named: new Map() } as Call) : node;
    if (call.type === 'call')
      attempt(
        call,
        scope,
        () => addCall(call, scope),
        (todo) => addInPlaceOf(scope, todo),
      );
    else addScripted(node, scope);
  }
}

export function itemsOf(body: readonly Statement[], scope: Scope): Item[] {
  const out: Item[] = [];
  addStatements(body, { ...scope, out });
  return out;
}

function addCall(call: Call, scope: Scope): void {
  const { options, variables } = scope.conversion;
  scope.conversion.count();
  const path = pathOf(call) ?? '';
  const [custom, local, step] = [own(options.steps, path), variables.get(path), own(STEPS, path)];
  if (call.block) addBlock(call, call.block, scope);
  else if (custom) addCustom(call, custom, scope);
  else if (local && 'closure' in local) writeOut(call, local.closure, scope);
  else if (step) step(call, scope);
  else if (path === 'parallel' && call.named.size > 0) {
    const branches = [...call.named].flatMap(([stage, block]) =>
      block.type === 'closure'
        ? [itemsOf(block.body, { ...scope, stage })]
        : stage === 'failFast'
          ? []
          : refuse(`its branch ${stage} is computed`),
    );
    scope.out.push({ type: 'parallel', branches });
  } else if (path === 'docker.build') imageOf(call, scope);
  else useImage(call, imageOf(call.on, scope) ?? unknown(call), scope);
}

const unknown = (call: Call): never => refuse(`Drover does not know the step ${pathOf(call)}`);

function addBlock(call: Call, { parameters, body }: Closure, scope: Scope): void {
  const path = pathOf(call) ?? '';
  const wrapper = own(WRAPPERS, path);
  if (wrapper) addStatements(body, wrapper(call, scope));
  else if (path === 'retry') retried(call, itemsOf(body, scope), scope);
  else if (/^(catchError|warnError)$/.test(path)) tolerating(call, itemsOf(body, scope), scope);
  else if (call.name === 'each' && call.on) repeat(parameters[0] ?? 'it', call.on, body, scope);
  else if (call.name === 'inside')
    addStatements(body, insideImage(call, imageOf(call.on, scope) ?? unknown(call), scope));
  else unknown(call);
}

function addCustom(call: Call, stepsFor: (call: CustomCall) => WorkflowStep[], scope: Scope): void {
  const text = (node: Expression): string => textOf(evaluate(node, scope));
  const named = Object.fromEntries([...call.named].map(([name, node]) => [name, text(node)]));
  const steps = stepsFor({ args: call.args.map(text), named });
  const expressions = steps.flatMap(({ run }) => run?.match(/\$\{\{.*?\}\}(?!')/g) ?? []);
  if (expressions.some((each) => FOREIGN.test(each) || /\benv\./.test(each)))
    refuse(`your mapping of ${call.name} puts a value in run, where it is code. Give it through env`);
  addWritten(scope, call, steps);
  scope.conversion.became.set(call.start, '');
}

function addScripted(node: Statement, scope: Scope): void {
  if (node.type === 'assignment') assign(node, scope);
  else if (node.type === 'if') choose(node, scope);
  else if (node.type === 'for') repeat(node.name, node.over, node.body, scope);
  else if (node.type === 'try') catching(node, scope, itemsOf);
  else if (node.type === 'throw') addCommand(scope, node, ['exit 1'], { isFileless: true });
  else refuse(`line ${scope.conversion.source.linesOf(node)[0]} is Groovy that Drover does not translate`);
}

function choose(node: Extract<Statement, { type: 'if' }>, scope: Scope): void {
  let condition = '';
  const tested = withPreludes(scope, (inner) => {
    condition = settled(conditionOf(node.test, inner), inner, node, [...node.body, ...node.otherwise]);
  });
  scope.conversion.became.set(node.start, condition);
  scope.out.push(...tested.preludes.slice(scope.preludes.length));
  addStatements(node.body, { ...tested, conditions: [...scope.conditions, allOf([condition])] });
  addStatements(node.otherwise, { ...tested, conditions: [...scope.conditions, not(condition)] });
}

function repeat(name: string, over: Expression, body: readonly Statement[], scope: Scope): void {
  const { variables } = scope.conversion;
  const known = variables.get(pathOf(over) ?? '');
  const values =
    over.type === 'list'
      ? over.items.map((item) => evaluate(item, scope))
      : known && 'items' in known
        ? known.items
        : refuse('it loops over what is known only when the build runs');
  for (const value of values) {
    scope.conversion.count();
    variables.set(name, { value });
    addStatements(body, scope);
  }
  variables.delete(name);
}

/** A function of the Jenkinsfile's own, with its arguments in place. */
function writeOut(call: Call, { parameters, body }: Closure, scope: Scope): void {
  const { variables, became } = scope.conversion;
  if (scope.calls.length === MAX_CALLS || scope.calls.includes(call.name))
    refuse(`${call.name} calls itself, or nests too deep`);
  if (call.named.size > 0 || call.args.length !== parameters.length)
    refuse(`${call.name} takes a map, or has defaults`);
  const declared = descendants(body).flatMap(
    (node) => (node.type === 'assignment' && node.declares && pathOf(node.target)) || [],
  );
  const earlier = new Map([...parameters, ...declared].map((name) => [name, variables.get(name)]));
  const values = call.args.map((each) => evaluate(each, scope));
  try {
    for (const [index, value] of values.entries()) variables.set(`${parameters[index]}`, { value });
    addStatements(body, { ...scope, calls: [...scope.calls, call.name] });
    became.set(call.start, '');
  } finally {
    for (const [name, known] of earlier) known ? variables.set(name, known) : variables.delete(name);
  }
}
