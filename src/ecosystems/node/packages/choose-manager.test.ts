import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { chooseManager } from './choose-manager.ts';
import { readProject } from './project.ts';
import { readProjectSettings } from './settings/project.ts';

test('of two lockfiles, one that was left behind is not installed from', async () => {
  const files = {
    'package.json': '{ "dependencies": { "tiny": "^2.0.0" } }',
    'yarn.lock': 'tiny@^1.0.0:\n  version "1.0.0"\n',
    'package-lock.json': '{ "lockfileVersion": 1, "dependencies": { "tiny": { "version": "2.0.0" } } }',
  };
  const dir = await mkdtemp(join(tmpdir(), 'drover-choose-'));
  onTestFinished(() => rm(dir, { recursive: true }));
  for (const [file, text] of Object.entries(files)) await writeFile(join(dir, file), text);
  const project = await readProject(dir, new Set(Object.keys(files)));
  expect(project && (await chooseManager(project, await readProjectSettings(dir)))).toMatchObject({
    lockfile: 'package-lock.json',
  });
});
