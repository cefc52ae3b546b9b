import { posix } from 'node:path';
import { shellWord } from 'drover/toolkit';

export const { basename, dirname, extname, join } = posix;

export const withoutExtension = (path: string): string => path.replace(/(\.d)?\.[cm]?[jt]sx?$/, '');

export const isWithin = (folder: string, path: string): boolean => folder === '.' || path.startsWith(`${folder}/`);

export const below = (folder: string, path: string): string => (folder === '.' ? path : path.slice(folder.length + 1));

/** As a specifier in the file `from`. */
export function relativeTo(from: string, to: string): string {
  const path = posix.relative(`/${dirname(from)}`, `/${to}`);
  return /^\.\.(\/|$)/.test(path) ? path : `./${path}`;
}

/** How a project writes the extension of a source file: not at all, as it is compiled, or as it is. */
export type Spelling = 'none' | 'compiled' | 'exact';

export function specifierFor(from: string, to: string, spelling: Spelling): string {
  const path = relativeTo(from, to).replace(/\.d(\.[cm]?)ts$/, '$1js');
  if (spelling === 'none' && /\.[jt]sx?$/.test(path)) return withoutExtension(path);
  return spelling === 'exact' ? path : path.replace(/\.([cm]?)tsx?$/, '.$1js');
}

/** Keeps webpack's loaders and a query around a specifier's path. */
export function withPath(specifier: string, path: string): string {
  return specifier.replace(/^(.*!)?.[^?#]*/, (_, loaders = '') => loaders + path);
}

export const shellWords = (paths: readonly string[]): string =>
  paths.map((path) => shellWord(path.replace(/^-/, './-'))).join(' ');
