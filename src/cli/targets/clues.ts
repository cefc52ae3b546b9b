import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { FORGE_KINDS } from '../../forges/forge.ts';
import { expandHome, URL_LIKE } from './name.ts';

const SEARCH_START = new RegExp(`^(${FORGE_KINDS.join('|')}):[^/\\s]`);
const PATH_START = /^(\.{1,2}|~)?\/./;
const HEADING =
  /^(git(hub|lab|ea)?|clone|ssh|https?|html|web|local|project){0,3}(target|repo|repository|repositories|remote|url|path)s?(name|url|path|link|torepo)?s?$/;

export function withoutComment(line: string): string {
  return line.replace(/(^|\s)#.*/, '').trim();
}

/** Such as `Clone URL`, `repo_path` or `Repository (required)`. */
export function readsLikeHeading(text: string): boolean {
  return HEADING.test(text.toLowerCase().replace(/\([^()]*\)|[\s_:*"-]/g, ''));
}

/** What a piece of a list is likely to be, by its form and by what lies on disk. It contacts nothing. */
export class Clues {
  readonly #folders: readonly string[];
  readonly #found = new Map<string, boolean>();

  /** Relative paths may start from any of these. */
  constructor(folders: readonly string[]) {
    this.#folders = [...new Set(folders)];
  }

  exists(path: string): boolean {
    const found =
      this.#found.get(path) ??
      (path !== '' && this.#folders.some((folder) => existsSync(resolve(folder, expandHome(path)))));
    this.#found.set(path, found);
    return found;
  }

  /** A mere folder says little: `docs` may be a team, and `target` a heading. */
  isRepository(path: string): boolean {
    return this.exists(path) && (this.exists(`${path}/.git`) || this.exists(`${path}/HEAD`));
  }

  /** One target and nothing more, though it may be missing. */
  isTarget(text: string): boolean {
    // Only inside a glob's braces is a comma part of the name.
    if (SEARCH_START.test(text)) return !/[\s,;{}]/.test(text.replace(/^([^{]*)\{\S*\}/, '$1'));
    if (URL_LIKE.test(text)) return !/[\s,;]/.test(text) || this.isRepository(text.replace(/^file:\/\//, ''));
    return (PATH_START.test(text) && !/[,;\t\n]| ~?\//.test(text)) || this.isRepository(text);
  }

  isHeading(text: string): boolean {
    return readsLikeHeading(text) && !this.isRepository(text);
  }
}
