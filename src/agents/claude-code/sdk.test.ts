import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, type TestContext, test } from 'vitest';
import { loadSdk } from './sdk.ts';

async function folderWith(t: TestContext, version?: string): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'drover-sdk-'));
  t.onTestFinished(() => rm(folder, { recursive: true }));
  if (!version) return folder;
  const installed = join(folder, 'node_modules/@anthropic-ai/claude-agent-sdk');
  await mkdir(installed, { recursive: true });
  await writeFile(join(installed, 'package.json'), JSON.stringify({ version, exports: './sdk.mjs' }));
  await writeFile(join(installed, 'sdk.mjs'), `export const version = '${version}';`);
  return folder;
}

test('the first folder with an SDK that is new enough wins', async (t) => {
  const folders = await Promise.all([undefined, '0.2.0', '0.4.0', '0.5.0'].map((version) => folderWith(t, version)));
  expect(await loadSdk(folders)).toHaveProperty('version', '0.4.0');
});

test.for([undefined, '0.2.0'])('with %s installed, the error says what to install', async (version, t) => {
  await expect(loadSdk([await folderWith(t, version)])).rejects.toMatchObject({
    code: 'agent-missing',
    message: expect.stringContaining(`${version ?? 'none'} is installed`),
    next: expect.stringContaining('npm install'),
  });
});
