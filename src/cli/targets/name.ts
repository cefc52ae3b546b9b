import { homedir } from 'node:os';
import { basename, dirname, resolve } from 'node:path';
import { searchIn } from '../../forges/search.ts';
import { DroverError } from '../../model/errors.ts';

const MAX_TARGETS = 10_000;
export const URL_LIKE = /^([a-z][a-z+]*:\/\/|[\w.-]+@[\w.-]+:)/i;

export function refuse(message: string, next?: string): never {
  throw new DroverError('bad-target', message, next);
}

export function limitCount(targets: number): void {
  if (targets > MAX_TARGETS) refuse(`A run takes at most ${MAX_TARGETS} targets.`, 'Split the list.');
}

/** An absolute path, a URL or a search. */
export function locate(given: string, dir: string): string {
  if (given.trim() === '') refuse('A target is empty.', 'Check for a shell variable that is not set.');
  if (searchIn(given)) return given;
  if (!URL_LIKE.test(given)) {
    const path = resolve(dir, expandHome(given));
    return basename(path) === '.git' ? dirname(path) : path;
  }
  if (/^https?:\/\/[^/]*@|^[a-z+]+:\/\/[^/]*:[^/]*@/i.test(given)) {
    refuse(
      'A target URL holds credentials, which would be stored on the board.',
      'Give them to a git credential helper.',
    );
  }
  return given.replace(/\/+$/, '');
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => homedir());
}
