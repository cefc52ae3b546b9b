import { createRequire } from 'node:module';
import { parentBy, type Syntax } from './syntax.ts';
import { Variables } from './variables.ts';

/** The grammars know import attributes only in part, and lose the statements that follow. */
const ATTRIBUTES = /(\b(?:from|import)\s*(['"])[^'"\n]*\2\s*)((?:assert|with)\s*\{[^{}]*\})/g;
const WORDS = ['identifier', 'property_identifier', 'shorthand_property_identifier_pattern', 'string_fragment'];

/** A parsed file of JavaScript or TypeScript. */
export class Source {
  readonly path: string;
  readonly text: string;
  readonly isTypeScript: boolean;
  /** The repository's own files that it imports, where the search asked for them. */
  readonly imported: readonly Source[];
  #root?: Syntax;
  #variables?: Variables;

  constructor(path: string, text: string, imported: readonly Source[] = []) {
    this.path = path;
    this.text = text;
    this.imported = imported;
    this.isTypeScript = /\.[cm]?tsx?$/.test(path);
  }

  get root(): Syntax {
    this.#root ??= this.#parse();
    return this.#root;
  }

  get errors(): number {
    return errorsIn(this.root);
  }

  get variables(): Variables {
    this.#variables ??= new Variables(this.root);
    return this.#variables;
  }

  all(...kinds: string[]): Syntax[] {
    return this.root.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } });
  }

  /** The names, keys and contents of strings that are exactly this word. */
  words(word: string): Syntax[] {
    if (!this.text.includes(word)) return [];
    return this.root.findAll({
      rule: { any: WORDS.map((kind) => ({ kind })), regex: `^${word.replaceAll('$', '\\$')}$` },
    });
  }

  members(key: string): Syntax[] {
    return this.words(key).flatMap((word) => parentBy(word, 'member_expression', 'property') ?? []);
  }

  #parse(): Syntax {
    // The parser is a native addon, which nothing but a rule should wait for.
    const { parse }: typeof import('@ast-grep/napi') = createRequire(import.meta.url)('@ast-grep/napi');
    const plain = this.text.replace(ATTRIBUTES, (_, head: string, _quote, clause: string) => {
      return head + clause.replace(/[^\r\n]/g, ' ');
    });
    const language = this.path.endsWith('.tsx') ? 'Tsx' : this.isTypeScript ? 'TypeScript' : 'JavaScript';
    const root = parse(language, plain).root();
    const errors = this.isTypeScript ? 0 : errorsIn(root);
    if (errors === 0) return root;
    // Flow's annotations are mostly valid TypeScript.
    const typed = parse('Tsx', plain).root();
    return errorsIn(typed) < errors ? typed : root;
  }
}

function errorsIn(root: Syntax): number {
  return root.findAll({ rule: { kind: 'ERROR' } }).length;
}
