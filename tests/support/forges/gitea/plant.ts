import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Files } from '../../registry.ts';
import type { People } from './people.ts';
import type { GiteaServer } from './server.ts';

const INIT = 'git init --quiet --bare --template= --initial-branch=main "$1" && git -C "$1" fast-import --quiet';

/** Writes a repository of text files to the server's disk, and has Gitea adopt it. A push costs several times as much. */
export async function plant({ folder }: GiteaServer, { boss }: People, path: string, files: Files): Promise<string> {
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const input = [
    `commit refs/heads/main\ncommitter Pat <pat@example.com> now\n${data('Start')}`,
    ...Object.entries(files).map(
      ([file, content]) =>
        `M 100644 inline ${file}\n${data(typeof content === 'string' ? content : JSON.stringify(content))}`,
    ),
  ].join('');
  const { uid, gid } = await stat(folder);
  await execa('sh', ['-c', `${INIT} --date-format=now`, 'sh', join(folder, 'repositories', `${path}.git`)], {
    ...{ input, uid, gid, cwd: folder, env: { PATH: process.env.PATH }, extendEnv: false },
  });
  await boss.call('POST', `/admin/unadopted/${path}`);
  return (await boss.call<{ clone_url: string }>('GET', `/repos/${path}`)).clone_url;
}
