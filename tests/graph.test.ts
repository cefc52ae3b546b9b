import { rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { test } from './support/story.ts';

const FILES = {
  'app/a.ts': "import { b } from './b'; import { T } from './c'; export const a: T = b;",
  'app/b.ts': "import { a } from './a'; import './gone'; export const b = () => a;",
  'app/c.ts': 'export type T = unknown;',
};

test('graph prints its contract, and a page for people', async ({ user }) => {
  await user.write({ ...FILES, 'app/\u001b[2J.js': '(' });
  expect(JSON.parse((await user.drover('graph', 'app', '--json')).stdout)).toMatchObject({
    files: ['\u001b[2J.js', 'a.ts', 'b.ts', 'c.ts'],
    edges: [
      { from: 'a.ts', to: 'b.ts', kind: 'runtime' },
      { from: 'a.ts', to: 'c.ts', kind: 'type' },
      { from: 'b.ts', to: 'a.ts', kind: 'runtime' },
    ],
    unresolved: [{ from: 'b.ts', specifier: './gone' }],
    cycles: [['a.ts', 'b.ts']],
  });
  const { stdout, exitCode } = await user.drover('graph', 'app', '--plan');
  expect([exitCode, stdout.includes('\u001b')]).toEqual([0, false]);
  expect(stdout).toMatch(/\+2 +75% +b.ts imports .\/gone, which leads nowhere/);
  expect(await user.drover('graph', 'nowhere')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('not a folder'),
  });
});

test('its cache never gives an old answer', async ({ user }) => {
  const targets = async () =>
    JSON.parse((await user.drover('graph', 'app', '--json')).stdout)
      .edges.map(({ to }) => to)
      .join();
  await user.write({ ...FILES, 'app/d.ts': '' });
  // Only files that have settled are trusted by their stamps.
  await sleep(2100);
  expect([await targets(), await targets()]).toEqual(['b.ts,c.ts,a.ts', 'b.ts,c.ts,a.ts']);

  const file = join(user.dir, 'app/a.ts');
  const { atime, mtime } = await stat(file);
  await writeFile(file, FILES['app/a.ts'].replace('./c', './d'));
  await utimes(file, atime, mtime);
  expect(await targets()).toBe('b.ts,d.ts,a.ts');
  await user.write({ 'app/gone.ts': '' });
  await rm(join(user.dir, 'app/d.ts'));
  expect(await targets()).toBe('b.ts,a.ts,gone.ts');
});
