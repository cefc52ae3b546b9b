import type { Effect } from './graph.ts';
import { dottedName, lineAt, type Node, type Program, programOf, walk } from './syntax.ts';

/** Calling these reaches beyond the module, wherever the result goes. */
const WORLDLY =
  /^(?:(?:window|globalThis|self)\.)?(?:set(?:Timeout|Interval|Immediate)|queueMicrotask|requestAnimationFrame|fetch|addEventListener|WebSocket|Worker|EventSource|BroadcastChannel|XMLHttpRequest|(?:console|customElements|history)\.\w+|(?:local|session)Storage\.(?:set|remove|clear)\w*|process\.(?:on|once|exit|chdir))$|\.(?:addEventListener|appendChild|subscribe|register\w*|listen|on|dispatch)$|^register[A-Z]?\w*$/;
/** These change only their first argument. */
const SHAPING = /^Object\.(?:assign|freeze|seal|defineProperty|defineProperties|setPrototypeOf)$/;
const FILLING = /^(?:push|unshift|set|add|sort|reverse|fill|forEach|delete)$/;
const SHOWN_LENGTH = 80;

/**
 * What a module does to the world as it loads. Working out the value of a declaration counts as nothing, as it does
 * for a bundler that is told `sideEffects: false`, unless a call in it is known to reach outside.
 */
export function effectsIn(path: string, text: string, program: Program = programOf(path, text)): Effect[] {
  const own = ownNames(program);
  const isOwn = (node: Node | undefined): boolean => own.has(rootOf(node) ?? '');
  const found: Node[] = [];

  function visit(node: Node, parent?: Node): boolean {
    const isCalledAtOnce = parent?.type === 'CallExpression' && (parent.callee === node || isFilling(parent));
    if (/Function/.test(node.type)) return isCalledAtOnce;
    if (node.type === 'PropertyDefinition') return node.static;
    if (node.type === 'VariableDeclarator' && !isBorrowed(node.init, own))
      for (const name of namesIn(node.id)) own.add(name);
    if (!hasEffect(node, discarded.has(node))) return true;
    found.push(node);
    return false;
  }
  function isFilling({ callee }: Node & { type: 'CallExpression' }): boolean {
    return callee.type === 'MemberExpression' && FILLING.test(dottedName(callee.property) ?? '');
  }
  function hasEffect(node: Node, isDiscarded: boolean): boolean {
    switch (node.type) {
      case 'AssignmentExpression':
        return node.left.type === 'MemberExpression'
          ? !isOwn(node.left)
          : !namesIn(node.left).every((name) => declared.has(name) || own.has(name));
      case 'UpdateExpression':
        return !isOwn(node.argument);
      case 'UnaryExpression':
        return node.operator === 'delete' && !isOwn(node.argument);
      case 'AwaitExpression':
        return true;
      case 'NewExpression':
      case 'TaggedTemplateExpression':
        return isDiscarded || (node.type === 'NewExpression' && WORLDLY.test(dottedName(node.callee) ?? ''));
      case 'CallExpression': {
        const callee = dottedName(node.callee) ?? '';
        if (SHAPING.test(callee)) return rootOf(node.arguments[0]) !== undefined && !isOwn(node.arguments[0]);
        if (/Function/.test(node.callee.type) || callee === 'require') return false;
        if (isFilling(node) && (callee.endsWith('forEach') || !callee || isOwn(node.callee))) return false;
        return isDiscarded || WORLDLY.test(callee);
      }
      default:
        return false;
    }
  }

  const declared = new Set(program.body.flatMap(declaredBy));
  const discarded = discardedCalls(program);
  walk(program, visit);
  return found.map(({ start, end }) => ({
    line: lineAt(text, start),
    text: text.slice(start, Math.min(end, start + SHOWN_LENGTH)).replace(/\s+/g, ' '),
  }));
}

/** Calls whose result nothing takes, as in `ready && start()` or the body of `forEach((each) => add(each))`. */
function discardedCalls(program: Program): Set<Node> {
  const discarded = new Set<Node>();
  walk(program, (node, parent) => {
    const isPassedUp =
      parent &&
      /^(Logical|Conditional|Sequence|Unary|Chain|ArrowFunction)Expression$/.test(parent.type) &&
      discarded.has(parent);
    const isCallback =
      parent?.type === 'CallExpression' && discarded.has(parent) && node.type === 'ArrowFunctionExpression';
    if (parent?.type === 'ExpressionStatement' || isPassedUp || isCallback) discarded.add(node);
  });
  return discarded;
}

function ownNames(program: Program): Set<string> {
  const statements = program.body.map((each) => ('declaration' in each && each.declaration) || each);
  const made = statements.filter(({ type }) => type !== 'VariableDeclaration').flatMap(declaredBy);
  return new Set(['module', 'exports', ...made]);
}

/** Another name for something that is not the module's own, such as `require('x')` or `window.app`. */
function isBorrowed(value: Node | null | undefined, own: ReadonlySet<string>): boolean {
  if (value?.type === 'CallExpression') return dottedName(value.callee) === 'require';
  if (value?.type === 'MemberExpression') return isBorrowed(value.object, own);
  if (value?.type === 'LogicalExpression') return isBorrowed(value.left, own) || isBorrowed(value.right, own);
  if (value?.type === 'TSAsExpression') return isBorrowed(value.expression, own);
  return value?.type === 'Identifier' && !own.has(value.name);
}

export function rootOf(node: Node | null | undefined): string | undefined {
  if (node?.type === 'MemberExpression') return rootOf(node.object);
  if (node?.type === 'TSAsExpression' || node?.type === 'TSNonNullExpression') return rootOf(node.expression);
  return node?.type === 'Identifier' ? node.name : undefined;
}

/** The names that a pattern binds. */
export function namesIn(pattern: Node | null): string[] {
  if (pattern?.type === 'Identifier') return [pattern.name];
  if (pattern?.type === 'ObjectPattern')
    return pattern.properties.flatMap((each) => namesIn(each.type === 'Property' ? each.value : each));
  if (pattern?.type === 'ArrayPattern') return pattern.elements.flatMap(namesIn);
  if (pattern?.type === 'AssignmentPattern') return namesIn(pattern.left);
  return pattern?.type === 'RestElement' ? namesIn(pattern.argument) : [];
}

/** The names that a top-level statement declares, imports aside. */
export function declaredBy(statement: Node): string[] {
  const node = ('declaration' in statement && statement.declaration) || statement;
  if (node.type === 'VariableDeclaration') return node.declarations.flatMap(({ id }) => namesIn(id));
  return /Declaration$/.test(node.type) && 'id' in node && node.id?.type === 'Identifier' ? [node.id.name] : [];
}
