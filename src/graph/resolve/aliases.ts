import { dirname, join } from 'node:path';
import type { Listing } from '../listing.ts';
import { dottedName, type Node, programOf, SyntaxProblem, stringOf, walk } from '../syntax.ts';
import type { Manifests } from './manifests.ts';

export interface Alias {
  /** It holds for the files under this folder. */
  scope: string;
  /** A specifier, which covers what lies below it unless it is `exact`. Empty for a folder that is searched for any. */
  name: string;
  exact?: boolean;
  /** An absolute path, or another specifier. */
  target: string;
}

const CONFIG =
  /(^|\/)((vite|vitest|webpack|rspack|rollup|babel|jest|craco|vue|next)\b[^/]*\.([cm]?[jt]s|json)|\.babelrc(\.\w+)?|package\.json)$/;
const KEYS = /\b(alias|_moduleAliases|moduleNameMapper|modules)\b/;

/** Configuration is code, which is never run here. What is written as plain strings and joined paths is read. */
export function configuredAliases({ root, paths }: Listing, manifests: Manifests): Alias[] {
  const present = new Set(paths);
  const aliases = paths.flatMap((path) => {
    const text = CONFIG.test(path) ? manifests.text(join(root, path)) : '';
    if (!KEYS.test(text)) return [];
    let scope = dirname(path);
    while (scope !== '.' && !present.has(`${scope}/package.json`)) scope = dirname(scope);
    const isJson = /\.(json|babelrc)$/.test(path);
    try {
      const program = isJson ? programOf('json.js', `(${text}\n)`) : programOf(path, text);
      return aliasesIn(program, dirname(join(root, path)), join(root, scope));
    } catch (error) {
      if (error instanceof SyntaxProblem) return [];
      throw error;
    }
  });
  return aliases.sort((a, b) => b.scope.length - a.scope.length || b.name.length - a.name.length);
}

function aliasesIn(program: Node, folder: string, scope: string): Alias[] {
  const constants = new Map<string, Node>();
  walk(program, (node) => {
    if (node.type === 'VariableDeclarator' && node.id.type === 'Identifier' && node.init)
      constants.set(node.id.name, node.init);
  });
  const valueIn = (node: Node): Node => constants.get(dottedName(node) ?? '') ?? node;

  function pathOf(node: Node, depth = 0): string | undefined {
    const parts = (nodes: readonly Node[]): string[] | undefined => {
      const values = nodes.map((each) => pathOf(each, depth + 1));
      return values.includes(undefined) ? undefined : (values as string[]);
    };
    const name = dottedName(node) ?? '';
    if (/^(__dirname|import\.meta\.(dirname|url))$/.test(name)) return folder;
    if (depth > 10 || stringOf(node) !== undefined) return stringOf(node);
    if (constants.has(name)) return pathOf(valueIn(node), depth + 1);
    if (node.type === 'BinaryExpression') return parts([node.left, node.right])?.join('');
    if (node.type === 'TemplateLiteral') {
      return parts(node.expressions)?.reduce(
        (text, part, at) => text + part + node.quasis[at + 1]?.value.cooked,
        `${node.quasis[0]?.value.cooked}`,
      );
    }
    if (node.type === 'MemberExpression' && node.object.type === 'NewExpression') return pathOf(node.object, depth + 1);
    if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return undefined;
    const given = parts(node.type === 'NewExpression' ? node.arguments.toReversed() : node.arguments);
    if (given?.[0]?.startsWith('/')) return join(...given);
    return given && dottedName(node.callee) !== 'require.resolve' ? join(scope, ...given) : given?.[0];
  }

  const aliases: Alias[] = [];
  function add(name: string | undefined, value: Node | undefined, exact?: boolean): void {
    const written = value && pathOf(value)?.replace('<rootDir>', scope);
    if (name === undefined || !written) return;
    const isFromScope = written.startsWith('.') || (written.startsWith('/') && !written.startsWith(scope));
    const target = isFromScope ? join(scope, written) : written;
    aliases.push({ scope, exact, name: name.replace(/\/$/, ''), target: target.replace(/\/?(\$\d|\\\d)?$/, '') });
  }
  /** Only a pattern that stands for one name, or for all below it. */
  function addPattern(pattern: string, value: Node | undefined): void {
    const [, name, rest] = /^\^((?:[\w@~#/-]|\\[./$])+)(\(\.[*+]\))?\$?$/.exec(pattern) ?? [];
    add(name?.replaceAll('\\', ''), value, !rest && pattern.endsWith('$'));
  }

  walk(program, (node) => {
    if (node.type !== 'Property') return;
    const [key, value] = [keyOf(node), valueIn(node.value)];
    if (key === 'modules' && value.type === 'ArrayExpression') {
      for (const each of value.elements) if (each && !/node_modules/.test(pathOf(each) ?? '')) addFolder(each);
    } else if (key === 'moduleNameMapper') {
      for (const [pattern, target] of entriesOf(value)) addPattern(pattern, target);
    } else if (key === '_moduleAliases') {
      for (const [name, target] of entriesOf(value))
        aliases.push({ scope, name, target: join(scope, pathOf(target) ?? '') });
    } else if (key === 'alias') {
      for (const [name, target] of entriesOf(value)) {
        if (name.startsWith('^')) addPattern(name, target);
        else add(name.replace(/\$$/, ''), target, name.endsWith('$'));
      }
      for (const each of value.type === 'ArrayExpression' ? value.elements : []) {
        const { find, replacement } = Object.fromEntries(each ? entriesOf(each) : []);
        if (find?.type === 'Literal' && 'regex' in find) addPattern(find.regex.pattern, replacement);
        else add(stringOf(find), replacement);
      }
    }
  });
  function addFolder(node: Node): void {
    const path = pathOf(node);
    if (path) aliases.push({ scope, name: '', target: path.startsWith('/') ? path : join(scope, path) });
  }
  return aliases;
}

const keyOf = ({ key }: Node & { type: 'Property' }): string => stringOf(key) ?? dottedName(key) ?? '';

function entriesOf(node: Node): [string, Node][] {
  const properties = node.type === 'ObjectExpression' ? node.properties : [];
  return properties.flatMap((each) => (each.type === 'Property' ? [[keyOf(each), each.value] as [string, Node]] : []));
}

/** The specifier with the alias put in, if that applies. */
export function applyAlias({ name, exact, target }: Alias, specifier: string): string | undefined {
  if (name === '') return `${target}/${specifier}`;
  const applies = specifier === name || (!exact && specifier.startsWith(`${name}/`));
  return applies ? target + specifier.slice(name.length) : undefined;
}
