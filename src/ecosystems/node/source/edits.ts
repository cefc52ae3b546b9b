import type { Splice } from '../pins/pin.ts';
import { applySplices } from '../pins/splice.ts';
import { loadsIn } from './loads.ts';
import { localOf } from './references.ts';
import type { Source } from './source.ts';
import { inStyleOf } from './style.ts';
import { is, partsOf, type Syntax, spanOf } from './syntax.ts';
import { isAssignedOnce } from './variables.ts';

/** A function that a rewrite adds to a file. */
export interface Helper {
  name: string;
  /** Written as `inStyleOf` takes it. */
  text: string;
  uses?: readonly Helper[];
  /** Node's module that the text calls by that very name. */
  module?: string;
}

/** Changes to one file, by position, so that no other byte moves. */
export class Edits {
  readonly #source: Source;
  readonly #splices: Splice[] = [];
  readonly #names = new Map<string, string>();
  readonly #helpers = new Map<string, string>();
  readonly #imports = new Set<string>();

  constructor(source: Source) {
    this.#source = source;
  }

  replace(place: Syntax | { start: number; end: number }, text: string): void {
    this.#splices.push({ ...('start' in place ? place : spanOf(place)), text });
  }

  /** New code in the file's style. */
  code(text: string): string {
    return inStyleOf(this.#source, text);
  }

  /** A name like the wanted one that nothing in the file has, so that it is neither shadowed nor shadows. */
  freshName(wanted: string): string {
    let name = this.#names.get(wanted) ?? wanted;
    for (let n = 2; this.#source.variables.mentions(name).length > 0; n++) name = `${wanted}${n}`;
    this.#names.set(wanted, name);
    return name;
  }

  /** Adds the function, once, and gives its name. */
  helper({ name, text, uses = [], module }: Helper): string {
    let code = text.replaceAll(name, this.freshName(name));
    for (const used of uses) code = code.replaceAll(used.name, this.helper(used));
    if (module) code = code.replaceAll(`${module}.`, `${this.#moduleName(module)}.`);
    this.#helpers.set(name, code);
    return this.freshName(name);
  }

  toString(): string {
    const { text } = this.#source;
    if (this.#helpers.size === 0) return applySplices(text, this.#splices);
    const at = this.#endOfImports();
    const imports = [...this.#imports].map((line) => `\n${line}`).join('');
    const added = `${imports}\n\n${[...this.#helpers.values()].join('\n\n')}`;
    const crowded = /^\r?\n[ \t]*\S/.test(text.slice(at));
    return applySplices(text, [
      ...this.#splices,
      { start: at, end: at, text: this.code(added + (crowded ? '\n' : '')) },
    ]);
  }

  #moduleName(module: string): string {
    const { root, variables } = this.#source;
    for (const { node } of loadsIn(this.#source).filter((load) => load.module === module)) {
      const clause = partsOf(partsOf(node)[0])[0];
      const name = is(node, 'import_statement') ? (is(clause, 'namespace_import') ? partsOf(clause)[0] : clause) : null;
      const required = node.text().startsWith('require') && is(node.parent()?.parent()?.parent(), 'program');
      const local = name ?? (required ? localOf(node) : undefined);
      if (local && is(local, 'identifier') && isAssignedOnce(variables.of(local))) return local.text();
    }
    const isModule = partsOf(root).some((node) => is(node, 'import_statement', 'export_statement'));
    if (!isModule && !/\.m[jt]s$/.test(this.#source.path)) return `require('${module}')`;
    this.#imports.add(`import * as ${this.freshName(module)} from '${module}';`);
    return this.freshName(module);
  }

  /** A function is hoisted, so any place at the top level is right. Linters like it defined before its use. */
  #endOfImports(): number {
    const { root, text } = this.#source;
    const statements = partsOf(root).filter((node) => !is(node, 'hash_bang_line'));
    const opens = /^(import\s|['"]use \w+['"]|(var|let|const)\s[^=]*=\s*require\()/;
    const firstOther = statements.findIndex((node) => !opens.test(node.text()));
    const last = statements.slice(0, firstOther < 0 ? undefined : firstOther).at(-1);
    const end = last && spanOf(last).end;
    const rest = end === undefined ? null : /^[ \t]*(\/\/.*)?(?=\r?\n)/.exec(text.slice(end));
    return end !== undefined && rest ? end + rest[0].length : text.trimEnd().length;
  }
}
