import {
  declaredBy,
  dottedName,
  isFunction,
  lineAt,
  type Node,
  namesCalledAtLoad,
  namesIn,
  type Program,
  rootOf,
  unwrapped,
  walk,
} from 'drover/toolkit';

/** What in a file's text decides how it can be moved. */
export interface Traits {
  /** Top-level variables that its functions assign to, or change. */
  state: string[];
  /** Its objects or closures change as they are used, so whatever holds one has state. */
  hasHiddenState: boolean;
  /** Those of its exports that its functions assign to. */
  reassigned: string[];
  /** Where it asks for its own place. */
  located?: { line: number; text: string };
  /** The specifiers of the imports that it calls as it loads. */
  calledAtLoad: string[];
  usesCommonJs: boolean;
}

const MUTATORS = /^(push|pop|shift|unshift|splice|sort|reverse|fill|set|add|delete|clear)$/;
const LOCATING =
  /^(__dirname|__filename|import\.meta\.(url|dirname|filename|main|hot)|require\.(main|cache)|module\.(parent|filename|id|paths|hot))$/;

export function traitsOf(text: string, program: Program): Traits {
  const top = new Set(program.body.flatMap(declaredBy));
  const imported = new Map(
    program.body.flatMap((node) =>
      node.type === 'ImportDeclaration'
        ? node.specifiers.map(({ local }) => [local.name, node.source.value] as const)
        : [],
    ),
  );
  const [assigned, changed] = [new Set<string>(), new Set<string>()];
  const traits: Traits = { state: [], reassigned: [], calledAtLoad: [], usesCommonJs: false, hasHiddenState: false };

  /** `captured` are the variables of functions that have returned by the time that this one runs. */
  function visitScope(
    scope: Node,
    hidden?: ReadonlySet<string>,
    captured: readonly string[] = [],
    constructs = false,
  ): void {
    const note = (set: Set<string>, name: string | undefined): unknown =>
      hidden && name && top.has(name) && !hidden.has(name) && set.add(name);
    walk(scope, (node, parent) => {
      if (node !== scope && isFunction(node)) {
        const own = namesDeclaredIn(node);
        const outlived = parent?.type === 'CallExpression' ? captured : [...(hidden ?? [])];
        const isConstructor = Object(parent).kind === 'constructor' || /^[A-Z]/.test(Object(node).id?.name ?? '');
        const inConstructor = isConstructor || (constructs && parent?.type === 'CallExpression');
        visitScope(
          node,
          new Set([...(hidden ?? []), ...own]),
          outlived.filter((name) => !own.includes(name)),
          inConstructor,
        );
        return false;
      }
      const name = dottedName(node) ?? '';
      const isKey =
        parent &&
        (Object(parent).property === node || Object(parent).key === node) &&
        !Object(parent).computed &&
        !Object(parent).shorthand;
      // A path from `import.meta.url` is an import like any other, and is rewritten.
      const isAsset =
        parent?.type === 'NewExpression' &&
        dottedName(parent.callee) === 'URL' &&
        /^\.\.?\/.*\.\w+$/.test(Object(parent.arguments[0]).value);
      if (LOCATING.test(name) && !isKey && !isAsset) traits.located ??= { line: lineAt(text, node.start), text: name };
      traits.usesCommonJs ||=
        name === 'module.exports' ||
        node.type === 'TSExportAssignment' ||
        (/^exports\./.test(name) && !top.has('exports'));
      const target = unwrapped(targetOfChange(node));
      const root = rootOf(target) ?? '';
      traits.hasHiddenState ||= root === 'this' ? !constructs : captured.includes(root);
      if (target?.type === 'MemberExpression') note(changed, rootOf(target));
      else for (const each of namesIn(target ?? null)) note(assigned, each);
      return true;
    });
  }
  visitScope(program);

  const exported = program.body.flatMap((node) => {
    if (node.type !== 'ExportNamedDeclaration' || node.source) return [];
    return [...declaredBy(node), ...node.specifiers.map(({ local }) => dottedName(local))];
  });
  return {
    ...traits,
    state: [...new Set([...assigned, ...changed])],
    reassigned: [...assigned].filter((name) => exported.includes(name)),
    calledAtLoad: [...new Set([...namesCalledAtLoad(program)].flatMap((name) => imported.get(name) ?? []))],
  };
}

function targetOfChange(node: Node): Node | undefined {
  if (node.type === 'AssignmentExpression') return node.left;
  if (node.type === 'UpdateExpression' || (node.type === 'UnaryExpression' && node.operator === 'delete'))
    return node.argument;
  if (node.type === 'ForInStatement' || node.type === 'ForOfStatement') return node.left;
  if (node.type !== 'CallExpression' || node.callee.type !== 'MemberExpression') return undefined;
  if (dottedName(node.callee) === 'Object.assign') return { ...node.callee, object: node.arguments[0] } as Node;
  return MUTATORS.test(dottedName(node.callee.property) ?? '') ? node.callee : undefined;
}

/** Only those that hide an outer name in all of the function, so that no assignment is overlooked. */
function namesDeclaredIn(scope: Node): string[] {
  const { params = [], body } = scope as { params?: Node[]; body?: Node | null };
  return [...params.flatMap(namesIn), ...(body?.type === 'BlockStatement' ? body.body.flatMap(declaredBy) : [])];
}
