import { lstat, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, normalize } from 'node:path';
import type { Row } from '../model/row.ts';
import type { Checkout } from '../workspace/checkout.ts';
import type { Repo, RepoReader } from './steps.ts';

const CHECKOUT = Symbol.for('drover.checkout');

/** For the toolkit, whose parsers and resolvers read the disk themselves. */
export function checkoutOf(repo: RepoReader): Checkout {
  const checkout = (repo as { [CHECKOUT]?: Checkout })[CHECKOUT];
  if (!checkout) throw new Error('This works only with a repo that Drover has handed over.');
  return checkout;
}

/** A function step runs outside the sandbox, so a link that a repository planted must never be followed. */
export function repoFiles(checkout: Checkout, row: Row): RepoReader & Pick<Repo, 'write' | 'remove'> {
  async function inside(path: string, { mayBeLink = false } = {}): Promise<string> {
    const parts = normalize(path).split('/');
    if (isAbsolute(path) || parts[0] === '..' || parts[0] === '.git')
      throw new Error(`${path} is outside the repository.`);
    for (let depth = 1; depth <= parts.length - Number(mayBeLink); depth++) {
      const facts = await lstat(join(checkout.dir, ...parts.slice(0, depth))).catch(() => undefined);
      if (facts && !facts.isFile() && !facts.isDirectory()) throw new Error(`${path} is a link, or lies behind one.`);
    }
    return join(checkout.dir, path);
  }
  const readBytes = async (path: string): Promise<Uint8Array> => readFile(await inside(path));

  return {
    ...{ [CHECKOUT]: checkout },
    row,
    files: checkout.files,
    readBytes,
    exists: async (path) => Boolean(await lstat(await inside(path, { mayBeLink: true })).catch(() => false)),
    async read(path) {
      const bytes = await readBytes(path);
      try {
        return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
      } catch {
        throw new Error(`${path} is not UTF-8 text.`);
      }
    },
    async write(path, content) {
      const file = await inside(path);
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, content);
    },
    remove: async (path) => rm(await inside(path, { mayBeLink: true }), { recursive: true, force: true }),
  };
}
