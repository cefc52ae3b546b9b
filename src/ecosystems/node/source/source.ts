import { createRequire } from 'node:module';
import type { Syntax } from './syntax.ts';
import { Variables } from './variables.ts';

/** The grammars know import attributes only in part, and lose the statements that follow. */
const ATTRIBUTES = /(\b(?:from|import)\s*(['"])[^'"\n]*\2\s*)((?:assert|with)\s*\{[^{}]*\})/g;

/** A parsed file of JavaScript or TypeScript. */
export class Source {
  readonly path: string;
  readonly text: string;
  readonly root: Syntax;
  readonly isTypeScript: boolean;
  #variables?: Variables;

  constructor(path: string, text: string) {
    // The parser is a native addon, which nothing but a rule should wait for.
    const { parse }: typeof import('@ast-grep/napi') = createRequire(import.meta.url)('@ast-grep/napi');
    const plain = text.replace(ATTRIBUTES, (_, head: string, _quote, clause: string) => {
      return head + clause.replace(/[^\r\n]/g, ' ');
    });
    this.path = path;
    this.text = text;
    this.isTypeScript = /\.[cm]?tsx?$/.test(path);
    this.root = parse(path.endsWith('.tsx') ? 'Tsx' : this.isTypeScript ? 'TypeScript' : 'JavaScript', plain).root();
    if (this.isTypeScript || this.errors === 0) return;
    // Flow's annotations are mostly valid TypeScript.
    const typed = parse('Tsx', plain).root();
    if (errorsIn(typed) < this.errors) this.root = typed;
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
}

function errorsIn(root: Syntax): number {
  return root.findAll({ rule: { kind: 'ERROR' } }).length;
}
