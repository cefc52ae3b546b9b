import { declaredBy, emit, type Node, type Program, parse, programOf, SyntaxProblem } from 'drover/toolkit';

export interface Text {
  path: string;
  text: string;
}

const LAYOUT = new Set(['start', 'end', 'raw', 'range', 'shorthand', 'sourceType']);
const SHOWN_LENGTH = 160;
/** These tell a compiler or a bundler what to emit. */
const PRAGMA = /[@#]__(?:PURE|NO_SIDE_EFFECTS)__|@jsx\w*\s+\S+|\bwebpack[A-Z]\w+:\s*[^\s,*]+|@vite-ignore/g;

/** How the second differs from the first once both are compiled, which takes out types, comments and layout. */
export function differenceOf(before: Text, after: Text): string | undefined {
  try {
    const [old, current] = [compiled(before), compiled(after)];
    const [was, is] = [symbolsOf(old.program), symbolsOf(current.program)];
    const lists = [
      ['lacks', was.filter((symbol) => !is.includes(symbol))],
      ['adds', is.filter((symbol) => !was.includes(symbol))],
    ] as const;
    const symbols = lists.flatMap(([verb, list]) => (list.length > 0 ? `${verb} ${list.join(', ')}` : []));
    if (symbols.length > 0) return `It ${symbols.join(', and ')}.`;
    if (old.pragmas !== current.pragmas)
      return `Its comments tell the compiler "${current.pragmas}", and not "${old.pragmas}".`;
    const [a, b] = firstDifference(old.body, current.body, [old.program, current.program]) ?? [];
    const shown = (code: string, node: Node): string =>
      code.slice(node.start, node.end).replace(/\s+/g, ' ').slice(0, SHOWN_LENGTH);
    return (
      a &&
      b &&
      `With its types erased it has \`${shown(current.code, b)}\` where the old file has \`${shown(old.code, a)}\`.`
    );
  } catch (error) {
    if (error instanceof SyntaxProblem) return `It does not parse. ${error.message}`;
    throw error;
  }
}

/** Its top-level statements as they are compiled, without comments. */
export function statementsOf(file: Text): string[] {
  try {
    const { code, body } = compiled(file);
    return body.map(({ start, end }) => code.slice(start, end).replace(/\/\*.*?\*\/\s*/gs, ''));
  } catch (error) {
    if (error instanceof SyntaxProblem) return [error.message];
    throw error;
  }
}

function compiled({ path, text }: Text): { code: string; program: Program; body: Node[]; pragmas: string } {
  const { dialect, result } = parse(path, text);
  const code = emit(path, text, dialect);
  const program = programOf('compiled.js', code);
  // A compiler adds `export {}` where only types were exported.
  const isNothing = (node: Node): boolean =>
    node.type === 'EmptyStatement' ||
    (node.type === 'ExportNamedDeclaration' && !node.declaration && !node.source && node.specifiers.length === 0);
  const pragmas = result.comments.flatMap(({ value }) => value.match(PRAGMA) ?? []).join(' ');
  return { code, program, pragmas, body: program.body.filter((node) => !isNothing(node)) };
}

function symbolsOf({ body }: Program): string[] {
  return body.flatMap((node) => {
    const exported =
      node.type === 'ExportNamedDeclaration'
        ? [...declaredBy(node), ...node.specifiers.map((each) => Object(each.exported).name)]
        : [];
    if (node.type === 'ExportDefaultDeclaration') exported.push('default');
    return [...declaredBy(node), ...exported.map((name) => `the export ${name}`)];
  });
}

/** The smallest statements that hold a difference. */
function firstDifference(a: unknown, b: unknown, holders: [Node, Node]): [Node, Node] | undefined {
  if (Object(a) !== a || Object(b) !== b) return Object.is(a, b) ? undefined : holders;
  if (a instanceof RegExp) return undefined;
  const isStatement = (node: unknown): node is Node => /(Statement|Declaration|Definition)$/.test(Object(node).type);
  const inner: [Node, Node] = isStatement(a) && isStatement(b) ? [a, b] : holders;
  // A tag sees a template's raw text, and `{ __proto__ }` is a property where `{ __proto__: x }` is the prototype.
  const counts = (key: string): boolean =>
    !LAYOUT.has(key) ||
    (key === 'raw' && 'cooked' in Object(a)) ||
    (key === 'shorthand' && Object(a).key?.name === '__proto__');
  for (const key of new Set([...Object.keys(Object(a)), ...Object.keys(Object(b))])) {
    const found = counts(key) && firstDifference(Object(a)[key], Object(b)[key], inner);
    if (found) return found;
  }
  return undefined;
}
