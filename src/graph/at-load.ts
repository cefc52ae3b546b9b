import { isFunction, rootOf, unwrapped } from './names.ts';
import { dottedName, type Node, type Program, walk } from './syntax.ts';

/** These call what they are given at once. A callback given to anything else, such as `memo`, is taken to run later. */
const CALLS_BACK =
  /(^|\.)(map|flatMap|forEach|each|filter|reduce(Right)?|some|every|find\w*|from|sort\w*|toSorted|replace(All)?|then|times|map(Values|Keys)|(group|key)By|Promise)$/;

/** What a call, a decorator or a tag runs: its callee, and any callback that it calls at once. */
function calledBy(node: Node): Node[] {
  if (node.type === 'Decorator') return [node.expression];
  if (node.type === 'TaggedTemplateExpression') return [node.tag];
  if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return [];
  const callee = unwrapped(node.callee) as Node;
  const name = dottedName(callee.type === 'MemberExpression' ? callee.property : callee) ?? '';
  const target = callee.type === 'MemberExpression' && /^(call|apply)$/.test(name) ? callee.object : callee;
  return [target, ...(CALLS_BACK.test(name) ? node.arguments : [])].map((each) => unwrapped(each) as Node);
}

/** Like `walk`, over the code that runs as a module loads: its top level, and the functions of its own that this calls. */
export function walkAtLoad(program: Program, visit: (node: Node, parent?: Node) => unknown): void {
  const definitions = new Map<string, Node[]>();
  const define = (name: string | undefined, node: Node): unknown =>
    name && definitions.set(name, [...(definitions.get(name) ?? []), node]);
  walk(program, (node) => {
    if (node.type === 'FunctionDeclaration' || node.type === 'ClassDeclaration') define(node.id?.name, node);
    if (node.type === 'VariableDeclarator' && node.init) define(dottedName(node.id), unwrapped(node.init) as Node);
  });

  const running = new Set<Node>([program]);
  const followed = new Set<string>();
  /** `member` is the method that is called on it, if any. */
  function follow(called: Node, member?: string): void {
    if (isFunction(called)) {
      if (!member) running.add(called);
    } else if (called.type === 'MemberExpression') {
      follow(unwrapped(called.object) as Node, member ?? dottedName(called.property));
    } else if (called.type === 'NewExpression') {
      follow(called.callee, member);
    } else if (called.type === 'Identifier') {
      const isNew = followed.size < followed.add(`${called.name} ${member}`).size;
      for (const each of isNew ? (definitions.get(called.name) ?? []) : []) follow(each, member);
    } else {
      for (const part of partsRun(called, member)) running.add(part);
      if ('superClass' in called && called.superClass) follow(called.superClass, member);
    }
  }

  for (const scope of running) {
    walk(scope, (node, parent) => {
      if (node !== scope && isFunction(node)) return false;
      if (parent?.type === 'PropertyDefinition' && !parent.static && parent.value === node) return false;
      for (const called of calledBy(node)) follow(called);
      return visit(node, parent);
    });
  }
}

/** What runs of a class that is constructed, or of a class or an object once a method is called: they may call one another. */
function partsRun(holder: Node, method: string | undefined): Node[] {
  const parts: { key?: Node; kind?: string; value?: Node | null }[] =
    holder.type === 'ObjectExpression'
      ? Object(holder).properties
      : holder.type.startsWith('Class')
        ? Object(holder).body.body
        : [];
  const hasMethod = method !== undefined && parts.some(({ key }) => dottedName(key) === method);
  return parts.flatMap(({ kind, value }) => {
    if (!value) return [];
    const runs = isFunction(value) && kind !== 'constructor' ? hasMethod : method === undefined;
    return runs ? value : [];
  });
}

/** The names whose functions a module calls as it loads. */
export function namesCalledAtLoad(program: Program): Set<string> {
  const names = new Set<string>();
  const bases = new Map<string, string | undefined>();
  walkAtLoad(program, (node) => {
    for (const called of calledBy(node)) names.add(rootOf(called) ?? '');
    if ('superClass' in node) bases.set(Object(node).id?.name, rootOf(node.superClass));
  });
  // An instance that is made runs the constructor of its base too.
  for (const name of names) names.add(bases.get(name) ?? '');
  return names;
}
