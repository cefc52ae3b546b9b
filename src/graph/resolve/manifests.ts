import { readFileSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import picomatch from 'picomatch';
import { parseDocument } from 'yaml';
import type { Listing } from '../listing.ts';

type Manifest = Record<string, unknown>;

const DEPENDENCY_FIELDS = ['dependencies', 'devDependencies', 'peerDependencies', 'optionalDependencies'];
const LOCKFILES = ['package-lock.json', 'npm-shrinkwrap.json', 'yarn.lock', 'pnpm-lock.yaml', 'bun.lock'];
/** A package's name, as the key of an entry in any of them. */
const LOCKED = /(?:node_modules\/|^ {0,4}['"]?\/?)((?:@[\w.-]+\/)?[\w.-]+)(?:@|": [{[])/gm;

/** What a tree's `package.json` files and lockfiles say, so that a graph needs nothing installed. */
export class Manifests {
  /** The folders of workspace packages, by name. */
  readonly workspaces = new Map<string, string>();
  readonly #inputs: Set<string>;
  readonly #declared = new Map<string, Set<string>>();
  readonly #exporting = new Map<string, boolean>();
  readonly #locked = new Map<string, Set<string>>();

  constructor({ root, paths }: Listing, inputs: Set<string>) {
    this.#inputs = inputs;
    const folders = paths.flatMap((path) => (/(^|\/)package\.json$/.test(path) ? dirname(join(root, path)) : []));
    for (const top of new Set([root, ...folders])) {
      const globs = this.#workspaceGlobs(top);
      const excluded = globs.flatMap((glob) => (glob.startsWith('!') ? glob.slice(1) : []));
      const isMember = picomatch(
        globs.filter((glob) => !glob.startsWith('!')),
        { ignore: excluded },
      );
      for (const folder of globs.length > 0 ? folders : []) {
        const { name } = isMember(relative(top, folder) || '.') ? this.json(folder) : { name: undefined };
        if (typeof name === 'string' && !this.workspaces.has(name)) this.workspaces.set(name, folder);
      }
      for (const [name, range] of dependenciesOf(this.json(top))) {
        const folder = join(top, /^(?:file|link|portal):(.+)/.exec(range)?.[1] ?? '\0');
        if (folders.includes(folder)) this.workspaces.set(name, folder);
      }
    }
  }

  text(file: string): string {
    this.#inputs.add(file);
    return statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, 'utf8').replace(/^\ufeff/, '') : '';
  }

  json(folder: string, name = 'package.json'): Manifest {
    return Object(parseJsonc(this.text(join(folder, name)), [], { allowTrailingComma: true }));
  }

  exports(folder: string): boolean {
    const has = this.#exporting.get(folder) ?? this.json(folder).exports !== undefined;
    this.#exporting.set(folder, has);
    return has;
  }

  /** Whether installing would give this folder the package. */
  provides(folder: string, name: string): boolean {
    const types = `@types/${name.replace(/^@(.+)\//, '$1__')}`;
    const above = ancestorsOf(folder);
    const has = (names: Set<string>): boolean => names.has(name) || names.has(types);
    return above.some((each) => has(this.#declaredIn(each))) || above.some((each) => has(this.#lockedIn(each)));
  }

  #declaredIn(folder: string): Set<string> {
    const names = this.#declared.get(folder) ?? new Set(dependenciesOf(this.json(folder)).map(([name]) => name));
    this.#declared.set(folder, names);
    return names;
  }

  #lockedIn(folder: string): Set<string> {
    const read = (file: string): string[] =>
      [...this.text(join(folder, file)).matchAll(LOCKED)].map(([, name]) => String(name));
    const names = this.#locked.get(folder) ?? new Set(LOCKFILES.flatMap(read));
    this.#locked.set(folder, names);
    return names;
  }

  #workspaceGlobs(folder: string): string[] {
    const { workspaces } = this.json(folder);
    const pnpm = this.text(join(folder, 'pnpm-workspace.yaml'));
    const listed = [
      Array.isArray(workspaces) ? workspaces : Object(workspaces).packages,
      this.json(folder, 'lerna.json').packages,
      pnpm && Object(parseDocument(pnpm).toJS()).packages,
    ];
    return listed.flat().flatMap((glob) => (typeof glob === 'string' && glob.replace(/(?<=^!?)\.\/|\/$/g, '')) || []);
  }
}

function dependenciesOf(manifest: Manifest): [string, string][] {
  return DEPENDENCY_FIELDS.flatMap((field) => Object.entries<string>(Object(manifest[field])));
}

export function ancestorsOf(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...ancestorsOf(dirname(folder))];
}

export const packageNameOf = (specifier: string): string | undefined =>
  /^(@[^/]+\/[^/]+|[^./#@][^/]*)/.exec(specifier)?.[1];
