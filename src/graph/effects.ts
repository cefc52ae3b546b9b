import { walkAtLoad } from './at-load.ts';
import type { Effect } from './graph.ts';
import { declaredBy, isFunction, namesIn, rootOf, unwrapped } from './names.ts';
import { dottedName, lineAt, type Node, type Program, programOf, walk } from './syntax.ts';

/** Calling these reaches beyond the module, wherever the result goes. */
const WORLDLY =
  /^(?:(?:window|globalThis|self)\.)?(?:set(?:Timeout|Interval|Immediate)|queueMicrotask|requestAnimationFrame|fetch|addEventListener|WebSocket|Worker|EventSource|BroadcastChannel|XMLHttpRequest|(?:console|customElements|history)\.\w+|(?:local|session)Storage\.(?:set|remove|clear)\w*|process\.(?:on|once|exit|chdir))$|\.(?:addEventListener|appendChild|subscribe|register\w*|listen|on|dispatch)$|^register[A-Z]?\w*$|(^|\.)uniqueId$/;
/** These change only their first argument. */
const SHAPING = /^Object\.(?:assign|freeze|seal|defineProperty|defineProperties|setPrototypeOf)$/;
const FILLING = /^(?:push|unshift|set|add|sort|reverse|fill|forEach|delete)$/;
const SHOWN_LENGTH = 80;

/**
 * What a module does to the world as it loads. A call of another module's function counts as nothing where its result
 * is kept, as it does for a bundler that is told `sideEffects: false`, unless it is known to reach outside.
 */
export function effectsIn(path: string, text: string, program: Program = programOf(path, text)): Effect[] {
  const own = ownNames(program);
  const isOwn = (node: Node | undefined): boolean => own.has(rootOf(node) ?? '');
  const found: Node[] = [];

  function visit(node: Node): boolean {
    // What `reduce` hands its callback first is the value that is being built.
    if (node.type === 'CallExpression' && /\breduce(Right)?$/.test(dottedName(Object(node.callee).property) ?? '')) {
      for (const name of namesIn(Object(node.arguments[0]).params?.[0] ?? null)) own.add(name);
    }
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
        return unwrapped(node.left)?.type === 'MemberExpression'
          ? !isOwn(node.left)
          : !namesIn(node.left).every((name) => declared.has(name));
      case 'UpdateExpression':
        return !isOwn(node.argument) && !declared.has(dottedName(unwrapped(node.argument)) ?? '');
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
        if (isFunction(node.callee) || node.callee.type === 'Super' || callee === 'require') return false;
        if (isFilling(node) && (callee.endsWith('forEach') || !callee || isOwn(node.callee))) return false;
        return isDiscarded || WORLDLY.test(callee);
      }
      default:
        return false;
    }
  }

  const declared = new Set(own);
  walk(program, (node) => {
    for (const name of [...declaredBy(node), ...(isFunction(node) ? Object(node).params.flatMap(namesIn) : [])])
      declared.add(name);
  });
  const discarded = discardedCalls(program);
  walkAtLoad(program, visit);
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
  return new Set(['module', 'exports', 'this', ...made]);
}

/** Another name for something that is not the module's own, such as `require('x')` or `window.app`. */
function isBorrowed(value: Node | null | undefined, own: ReadonlySet<string>): boolean {
  if (value?.type === 'CallExpression') return dottedName(value.callee) === 'require';
  if (value?.type === 'MemberExpression') return isBorrowed(value.object, own);
  if (value?.type === 'LogicalExpression') return isBorrowed(value.left, own) || isBorrowed(value.right, own);
  if (value?.type === 'TSAsExpression') return isBorrowed(value.expression, own);
  return value?.type === 'Identifier' && !own.has(value.name);
}
