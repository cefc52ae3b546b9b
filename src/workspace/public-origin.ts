import { readFile } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { parse } from 'ini';

/** The address under which a repository knows itself, with no credentials. Link checkers and release tools ask for it. */
export async function publicOrigin(source: string): Promise<string> {
  const config = isAbsolute(source) ? await readFile(join(source, '.git/config'), 'utf8').catch(() => '') : '';
  const url: unknown = parse(config)['remote "origin"']?.url;
  return typeof url === 'string' ? url.replace(/(?<=:\/\/)[^/]*@|\?.*/g, '') : source;
}
