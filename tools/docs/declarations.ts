import { join } from 'node:path';
import ts from 'typescript';

/** The stable entry points, by their file in dist/. */
export const ENTRIES = { drover: 'index', 'drover/recipes': 'recipes', 'drover/parity': 'parity' } as const;

export interface Field {
  /** With dots where it lies inside another, and `?` where it may be left out. */
  name: string;
  type: string;
  comment: string;
  /** The interface that declares it. */
  owner?: string;
}

/** The types that the package ships, which are read far faster than the source. */
export class Declarations {
  readonly #program = ts.createProgram(Object.values(ENTRIES).map(fileOf), {
    ...{ module: ts.ModuleKind.NodeNext, lib: ['lib.es5.d.ts'], types: [], strict: true },
  });
  readonly #checker = this.#program.getTypeChecker();

  exportsOf(entry: keyof typeof ENTRIES): Map<string, ts.Symbol> {
    const file = this.#program.getSourceFile(fileOf(ENTRIES[entry]));
    const module = file && this.#checker.getSymbolAtLocation(file);
    if (!module) throw new Error('dist/ has no types. Run: npm run build');
    const aliases = this.#checker.getExportsOfModule(module);
    return new Map(aliases.map((alias) => [alias.name, this.#checker.getAliasedSymbol(alias)]));
  }

  commentOf(symbol: ts.Symbol): string {
    return ts.displayPartsToString(symbol.getDocumentationComment(this.#checker));
  }

  /** An interface's fields, and those of the settings inside them, down to this depth. */
  fieldsOf(symbol: ts.Symbol, depth: number): Field[] {
    return this.#fieldsIn(this.#checker.getDeclaredTypeOfSymbol(symbol), depth, '');
  }

  #fieldsIn(type: ts.Type, depth: number, prefix: string): Field[] {
    return type.getProperties().flatMap((property) => {
      const [declaration] = property.declarations ?? [];
      if (!declaration) return [];
      const own = this.#checker.getTypeOfSymbol(property).getNonNullableType();
      const opens = depth > 1 && this.#isSettings(own);
      const inner = opens ? this.#fieldsIn(own, depth - 1, `${prefix}${property.name}.`) : [];
      const name = prefix + property.name + (property.flags & ts.SymbolFlags.Optional ? '?' : '');
      const owner = ts.isInterfaceDeclaration(declaration.parent) ? textOf(declaration.parent.name) : undefined;
      return [
        { name, owner, type: inner.length > 0 ? '' : typeOf(declaration), comment: this.commentOf(property) },
        ...inner,
      ];
    });
  }

  #isSettings(type: ts.Type): boolean {
    const isObject = (type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection)) !== 0;
    const isOpenEnded = type.getNumberIndexType() !== undefined || type.getStringIndexType() !== undefined;
    return isObject && !isOpenEnded && type.getCallSignatures().length === 0;
  }
}

function fileOf(name: string): string {
  return join(import.meta.dirname, `../../dist/${name}.d.ts`);
}

/** On one line, without comments, or the numbers by which the bundler tells names apart. */
export function textOf(node: ts.Node): string {
  return node
    .getText()
    .replace(/\/\*\*.*?\*\/|\$\d+\b|\b(declare|readonly|function) /gs, '')
    .replace(/\s+/g, ' ')
    .replace(/;( }|$)/g, '$1');
}

function typeOf(declaration: ts.Declaration): string {
  if (ts.isPropertySignature(declaration) && declaration.type) return textOf(declaration.type);
  return textOf(declaration).replace(/^\w+\??/, '');
}
