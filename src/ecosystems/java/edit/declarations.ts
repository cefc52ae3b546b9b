import { type Import, importsIn, meaningsOf } from './imports.ts';
import { childrenOf, nodesOf, parseSource, type Syntax, spanOf } from './syntax.ts';
import { tokensOf } from './tokens.ts';

export interface Annotation {
  /** Without its package, and by its own name where it is imported under an alias. */
  name: string;
  /** The full names that it may stand for, by the file's imports. */
  meanings: string[];
  /** As written. One with no name is `value`. */
  arguments: Record<string, Syntax>;
  node: Syntax;
}

export interface Declaration {
  /** A record and an enum are a `class`. A Kotlin property is a `field`, or a `parameter` in a constructor. */
  kind: 'class' | 'interface' | 'object' | 'method' | 'constructor' | 'field' | 'parameter';
  name: string;
  annotations: Annotation[];
  /** A type's members and nested types, or a method's parameters. */
  members: Declaration[];
  node: Syntax;
}

const KINDS: Record<string, Declaration['kind']> = {
  class_declaration: 'class',
  record_declaration: 'class',
  enum_declaration: 'class',
  interface_declaration: 'interface',
  annotation_type_declaration: 'interface',
  object_declaration: 'object',
  companion_object: 'object',
  method_declaration: 'method',
  function_declaration: 'method',
  constructor_declaration: 'constructor',
  secondary_constructor: 'constructor',
  primary_constructor: 'constructor',
  field_declaration: 'field',
  property_declaration: 'field',
  formal_parameter: 'parameter',
  class_parameter: 'parameter',
  parameter: 'parameter',
};
const HOLDERS = [
  ...['class_body', 'interface_body', 'enum_body', 'enum_body_declarations', 'enum_class_body'],
  ...['formal_parameters', 'function_value_parameters', 'ERROR'],
];
const WRAPPER = 'class A{';
const NAMES = ['type_identifier', 'simple_identifier'];

/** What a Java or Kotlin file declares at its top, each with its annotations and its members. */
export function declarationsIn(file: string, text: string): Declaration[] {
  const imports = importsIn(file, text);
  const header = imports.at(-1)?.end ?? /^[^{]*?\bpackage[ \t]+\S+/.exec(tokensOf(file, text).code)?.[0].length ?? 0;
  if (!file.endsWith('.kt') || header < WRAPPER.length) return membersOf(parseSource(file, text), imports);
  // At the top of a file, the grammar may read `@A("b")` as an expression. In a class it cannot, so the header becomes one.
  const root = parseSource(file, `${WRAPPER.padEnd(header)}${text.slice(header)}\n}`);
  return membersOf(root, imports).flatMap((one) => (spanOf(one.node).start === 0 ? one.members : [one]));
}

/** These and all that they hold. */
export const withMembers = (declarations: readonly Declaration[]): Declaration[] =>
  declarations.flatMap((one) => [one, ...withMembers(one.members)]);

export const annotationOf = ({ annotations }: Declaration, ...names: string[]): Annotation | undefined =>
  annotations.find(({ name }) => names.includes(name));

/** The contents of the strings in an argument, which may be a list. Nothing for a constant's name. */
export const stringsOf = (argument: Syntax | undefined): string[] =>
  argument ? nodesOf(argument, 'string_literal').map((one) => one.text().replace(/^"+|"+$/g, '')) : [];

function membersOf(holder: Syntax, imports: readonly Import[]): Declaration[] {
  return holder.children().flatMap((node): Declaration[] => {
    const kind = KINDS[String(node.kind())];
    if (!kind) return HOLDERS.includes(String(node.kind())) ? membersOf(node, imports) : [];
    const [variable = node] = childrenOf(node, 'variable_declarator', 'variable_declaration');
    // Kotlin's grammar puts a parameter's annotations before it, and not in it.
    const before = node.prev();
    const modifiers = before?.kind() === 'parameter_modifiers' ? [before] : childrenOf(node, 'modifiers');
    const annotations = modifiers.flatMap((one) => childrenOf(one, 'annotation', 'marker_annotation'));
    return [
      {
        kind: childrenOf(node, 'interface').length > 0 ? 'interface' : kind,
        name: (variable.field('name') ?? childrenOf(variable, ...NAMES)[0])?.text() ?? '',
        annotations: annotations.map((one) => annotation(one, imports)),
        members: membersOf(node, imports),
        node,
      },
    ];
  });
}

function annotation(node: Syntax, imports: readonly Import[]): Annotation {
  const written = /^@(?:\w+:)?\s*([\w$.]*)/.exec(node.text())?.[1] ?? '';
  const meanings = meaningsOf(written, imports);
  const [call = node] = childrenOf(node, 'constructor_invocation');
  const [list] = childrenOf(call, 'annotation_argument_list', 'value_arguments');
  const pairs = (list?.namedChildren() ?? [])
    .filter((one) => !String(one.kind()).endsWith('comment'))
    .map((one): [string, Syntax] => {
      const parts = one.namedChildren();
      if (childrenOf(one, '=').length > 0) return [parts[0]?.text() ?? '', parts.at(-1) ?? one];
      return ['value', one];
    });
  const name = (meanings[0] ?? written).split('.').at(-1) ?? '';
  return { name, meanings, arguments: Object.fromEntries(pairs.reverse()), node };
}
