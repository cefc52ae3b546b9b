import { posix } from 'node:path';

export interface Reader {
  files: readonly string[];
  readBytes(path: string): Promise<Uint8Array>;
}

const RELATIVE = /\b(?:from|import|require(?:\.resolve)?)\s*\(?\s*['"`](\.\.?(?:\/[^'"`\n]*)?)['"`]/g;
const NEVER_RUNS = /^[ \t]*(\/\/|\/?\* |(import|export) type ).*/gm;
const EXTENSIONS = ['js', 'cjs', 'mjs', 'jsx', 'ts', 'cts', 'mts', 'tsx', 'vue', 'svelte', 'coffee'];

/** Which tracked file imports which. It goes by patterns, as parsing a whole repository would take too long. */
export class OwnModules {
  readonly #repo: Reader;
  readonly #tracked: Set<string>;
  readonly #imports = new Map<string, string[]>();

  constructor(repo: Reader) {
    this.#repo = repo;
    this.#tracked = new Set(repo.files);
  }

  /** The files that a path may mean. In TypeScript, `a.js` may mean `a.ts`. */
  resolve(from: string, relative: string): string[] {
    const path = posix.join(posix.dirname(from), relative).replace(/\/$/, '');
    const stems = [path.replace(/\.[cm]?jsx?$/, ''), posix.join(path, 'index')];
    const candidates = [path, ...stems.flatMap((stem) => EXTENSIONS.map((extension) => `${stem}.${extension}`))];
    return [...new Set(candidates)].filter((file) => this.#tracked.has(file));
  }

  /** These files and what they import, through at most `depth` imports. */
  async reachedFrom(files: readonly string[], depth = Infinity): Promise<Set<string>> {
    const steps = new Map(files.map((file) => [file, 0]));
    for (const [file, step] of steps) {
      const next = step < depth ? await this.#importsOf(file) : [];
      for (const imported of next) if (!steps.has(imported)) steps.set(imported, step + 1);
    }
    return new Set(steps.keys());
  }

  async text(path: string): Promise<string> {
    return new TextDecoder().decode(await this.#repo.readBytes(path));
  }

  async #importsOf(file: string): Promise<string[]> {
    const known = this.#imports.get(file);
    if (known) return known;
    const matches = (await this.text(file)).replace(NEVER_RUNS, '').matchAll(RELATIVE);
    const imports = [...matches].flatMap(([, relative = '']) => this.resolve(file, relative));
    this.#imports.set(file, imports);
    return imports;
  }
}
