import { readdirSync, readFileSync, statSync } from 'node:fs';
import ignore, { type Ignore } from 'ignore';
import { DroverError } from '../model/errors.ts';

export interface Listing {
  /** Absolute, with no link in it. */
  root: string;
  /** Every regular file that git would not ignore, sorted. */
  paths: string[];
  /** The `node_modules` folders. */
  installed: string[];
}

const NEVER = new Set(['.git', '.hg', '.yarn', '.drover', '.pnp.cjs', '.pnp.js', '.pnp.loader.mjs']);
const MAX_FILES = 1_000_000;
/** Some file systems count in seconds, so a younger file could change again and keep its stamp. */
const SETTLED_MS = 2000;

export const isListed = (path: string): boolean =>
  !path.split('/').some((name) => NEVER.has(name) || name === 'node_modules');

export function listFiles(root: string): Listing {
  const listing: Listing = { root, paths: [], installed: [] };
  function visit(folder: string, inherited: readonly { folder: string; rules: Ignore }[]): void {
    const entries = readdirSync(`${root}/${folder}`, { withFileTypes: true });
    const own = entries.some((entry) => entry.name === '.gitignore' && entry.isFile());
    const text = own && readFileSync(`${root}/${folder}.gitignore`, 'utf8');
    const layers = text ? [{ folder, rules: rulesIn(text) }, ...inherited] : inherited;
    for (const entry of entries) {
      const path = folder + entry.name + (entry.isDirectory() ? '/' : '');
      if (entry.name === 'node_modules') listing.installed.push(path);
      else if (NEVER.has(entry.name) || isIgnored(path, layers)) continue;
      else if (entry.isDirectory()) visit(path, layers);
      else if (entry.isFile() && listing.paths.push(path) > MAX_FILES) {
        throw new DroverError('input-too-large', `${root} holds over a million files.`, 'Name a folder in it.');
      }
    }
  }
  visit('', []);
  listing.paths.sort();
  return listing;
}

const rulesIn = (text: string): Ignore => ignore({ ignorecase: false, allowRelativePaths: true }).add(text);

function isIgnored(path: string, layers: readonly { folder: string; rules: Ignore }[]): boolean {
  for (const { folder, rules } of layers) {
    const { ignored, unignored } = rules.test(path.slice(folder.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Differs once the file does. There is none for a file that has just been written. */
export function stampOf(file: string): string | undefined {
  const facts = statSync(file, { throwIfNoEntry: false });
  if (!facts) return '';
  return Date.now() - facts.ctimeMs < SETTLED_MS
    ? undefined
    : `${facts.ino}:${facts.size}:${Math.round(facts.ctimeMs)}`;
}
