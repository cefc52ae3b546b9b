import { is, parentBy, partsOf, type Syntax, same } from './syntax.ts';

export interface Variable {
  /** Empty for a global. */
  declarations: Syntax[];
  reads: Syntax[];
  writes: Syntax[];
}

const NAMES = ['identifier', 'shorthand_property_identifier', 'shorthand_property_identifier_pattern'];
const NAMED_EXPRESSIONS = ['function_expression', 'generator_function', 'class'];
const DECLARATIONS = [
  'function_declaration',
  'generator_function_declaration',
  'class_declaration',
  'enum_declaration',
];
const FUNCTIONS = [...NAMED_EXPRESSIONS, ...DECLARATIONS, 'arrow_function', 'method_definition', 'internal_module'];
const BLOCKS = ['statement_block', 'switch_body', 'for_statement'];

/** Says which variable a name stands for. A name is resolved when it is first asked about, as few ever are. */
export class Variables {
  readonly #root: Syntax;
  readonly #mentions = new Map<string, Syntax[]>();
  readonly #resolved = new Map<number, Variable>();

  constructor(root: Syntax) {
    this.#root = root;
    for (const node of root.findAll({ rule: { any: NAMES.map((kind) => ({ kind })) } })) {
      const name = node.text();
      if (!this.#mentions.get(name)?.push(node)) this.#mentions.set(name, [node]);
    }
  }

  mentions(name: string): readonly Syntax[] {
    return this.#mentions.get(name) ?? [];
  }

  of(identifier: Syntax): Variable {
    if (!this.#resolved.has(identifier.id())) this.#resolve(identifier.text());
    return this.#resolved.get(identifier.id()) ?? { declarations: [], reads: [], writes: [] };
  }

  /** Every variable of that name. */
  named(name: string): Variable[] {
    return [...new Set(this.mentions(name).map((node) => this.of(node)))];
  }

  #resolve(name: string): void {
    const mentions = this.mentions(name).map((node) => ({ node, role: roleOf(node, this.#root) }));
    const byScope = new Map<number, Variable>([[this.#root.id(), { declarations: [], reads: [], writes: [] }]]);
    for (const { role } of mentions) {
      if (typeof role === 'object') byScope.set(role.id(), { declarations: [], reads: [], writes: [] });
    }
    for (const { node, role } of mentions) {
      const scope = typeof role === 'object' ? role : node.ancestors().find((each) => byScope.has(each.id()));
      const variable = scope && byScope.get(scope.id());
      if (!variable) continue;
      if (role) variable[typeof role === 'object' ? 'declarations' : role].push(node);
      this.#resolved.set(node.id(), variable);
    }
  }
}

export function isAssignedOnce({ declarations, writes }: Variable): boolean {
  const empty = (name: Syntax): boolean => parentBy(name, 'variable_declarator', 'name')?.field('value') === null;
  return declarations.filter((name) => !empty(name)).length + writes.length === 1;
}

/** Whether its declaration starts with `export`, so that other files may read it. */
export function isExported({ declarations }: Variable): boolean {
  return declarations.some((name) => is(wholePattern(name).parent()?.parent()?.parent(), 'export_statement'));
}

/** For a declaration, its scope. Nothing for a name that belongs to another module, as the `a` of `import { a as b }`. */
function roleOf(name: Syntax, root: Syntax): Syntax | 'reads' | 'writes' | undefined {
  const node = wholePattern(name);
  const parent = node.parent() ?? root;
  const fills = (field: string): boolean => same(parent.field(field), node);
  const around = (kinds: string[]): Syntax => parent.ancestors().find((each) => is(each, ...kinds)) ?? root;

  if (is(parent, 'variable_declarator') && fills('name'))
    return around(is(parent.parent(), 'variable_declaration') ? FUNCTIONS : BLOCKS);
  if (is(parent, 'for_in_statement') && fills('left')) {
    const keyword = parent.field('kind')?.text();
    return keyword === 'var' ? around(FUNCTIONS) : keyword ? parent : 'writes';
  }
  if (is(parent, 'formal_parameters')) return parent.parent() ?? root;
  if (is(parent, 'required_parameter', 'optional_parameter') && fills('pattern'))
    return parent.parent()?.parent() ?? root;
  if (is(parent, 'arrow_function', 'catch_clause') && fills('parameter')) return parent;
  if (is(parent, ...NAMED_EXPRESSIONS) && fills('name')) return parent;
  if (is(parent, ...DECLARATIONS) && fills('name')) return around(BLOCKS);
  if (is(parent, 'import_clause', 'namespace_import', 'import_require_clause')) return root;
  if (is(parent, 'import_specifier')) return same(partsOf(parent).at(-1), node) ? root : undefined;
  if (is(parent, 'export_specifier'))
    return fills('name') && !parent.parent()?.parent()?.field('source') ? 'reads' : undefined;
  return is(parent, 'assignment_expression', 'augmented_assignment_expression') && fills('left') ? 'writes' : 'reads';
}

function wholePattern(node: Syntax): Syntax {
  const outer = is(node.parent(), 'object_pattern', 'array_pattern', 'rest_pattern')
    ? node.parent()
    : (parentBy(node, 'pair_pattern', 'value') ??
      parentBy(node, 'assignment_pattern', 'left') ??
      parentBy(node, 'object_assignment_pattern', 'left'));
  return outer ? wholePattern(outer) : node;
}
