import { existsSync } from 'node:fs';
import { isAbsolute, join, posix } from 'node:path';
import { DroverError, messageOf } from '../model/errors.ts';
import type { Checkout } from './checkout.ts';
import { entriesOf } from './git.ts';

const MAX_DEPTH = 4;

/** Writes a commit of another repository into a folder. */
type WriteCommit = (source: string, commit: string, dir: string) => Promise<Checkout>;

export async function writeSubmodules(parent: Checkout, writeCommit: WriteCommit, depth = 1): Promise<void> {
  const submodules = parent.entries.filter(({ kind }) => kind === 'submodule');
  if (submodules.length === 0 || !parent.files.includes('.gitmodules')) return;
  const urls = await declaredUrls(parent);
  for (const { path, object } of submodules) {
    const url = urls.get(path);
    if (url === undefined) continue; // Git itself leaves such a folder empty.
    const child = await (async () => {
      if (depth > MAX_DEPTH) throw new Error(`Submodules nest more than ${MAX_DEPTH} deep.`);
      return writeCommit(sourceOf(parent.mirror.source, path, url), object, join(parent.dir, path));
    })().catch((error) => {
      throw new DroverError(
        'submodule-unavailable',
        `The submodule ${path} (${url}) could not be fetched. ${messageOf(error)}`,
        'Run `git submodule update --init --recursive` in the repository.',
      );
    });
    await writeSubmodules(child, writeCommit, depth + 1);
  }
}

async function declaredUrls({ mirror, commit }: Checkout): Promise<Map<string, string>> {
  const list = await mirror.git(['config', '-z', '--no-includes', '--blob', `${commit}:.gitmodules`, '--list']);
  const settings = new Map(entriesOf(list).map((entry) => entry.split('\n', 2) as [string, string]));
  const paths = [...settings].filter(([key]) => key.endsWith('.path'));
  return new Map(paths.map(([key, path]) => [path, settings.get(key.replace(/path$/, 'url')) ?? '']));
}

function sourceOf(parent: string, path: string, url: string): string {
  const isLocal = (source: string): boolean => isAbsolute(source) || source.startsWith('file:');
  if (isAbsolute(parent) && existsSync(join(parent, path, '.git'))) return join(parent, path);
  if (/^\.\.?\//.test(url)) {
    const [, origin = '', repository = parent] = /^(\w+:\/\/[^/]*|[^/]+:)(.*)$/.exec(parent) ?? [];
    return origin + posix.join(repository, url);
  }
  // A repository from a server must not pull the user's own repositories into its sandbox.
  if (!isLocal(parent) && (isLocal(url) || !url.includes(':'))) throw new Error('It names a local path.');
  return url;
}
