import { mkdir, mkdtemp, readFile, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bubblewrap } from '../sandbox/bubblewrap.ts';
import { openSite } from '../workspace/site.ts';
import { toolsFor } from './tools.ts';

async function checkoutWith(files) {
  const root = await realpath(await mkdtemp(join(tmpdir(), 'drover-tools-')));
  onTestFinished(() => rm(root, { recursive: true }));
  const dir = join(root, 'checkout');
  await mkdir(dir);
  for (const [path, content] of Object.entries(files)) await writeFile(join(dir, path), content);
  const limits = { timeoutMs: 20_000, idleMs: 20_000, outputBytes: 1e7, memoryBytes: 1e9 };
  const site = await openSite({ dir, limits, scratch: join(root, 'scratch'), sandbox: bubblewrap({ hidden: [] }) });
  const tools = toolsFor('write', (command, { variables, input }) =>
    site.run(['sh', '-c', command], { input, env: variables }),
  );
  return { dir, use: (name, input) => tools.find((tool) => tool.name === name).use(input) };
}

test('an edit moves no other byte, and names are never shell', async () => {
  const name = '-a $(touch b).js';
  const { dir, use } = await checkoutWith({ [name]: Buffer.from('// caf\xe9\r\none\r\ntwo\r\ntwo\r\n', 'latin1') });
  expect(await use('edit', { path: name, old: 'two', new: '' })).toMatchObject({ failed: true });
  expect(await use('edit', { path: name, olde: 'one', new: '' })).toMatchObject({ failed: true });
  await use('edit', { path: name, old: 'one\ntwo', new: '$&\n2' });
  expect(await readFile(join(dir, name), 'latin1')).toBe('// caf\xe9\r\n$&\r\n2\r\ntwo\r\n');
  await use('edit', { path: 'new/file.js', new: 'x1\n' });
  expect((await use('read', { path: '/' })).text).toBe(`${name}\nnew/\n`);
  expect((await use('search', { pattern: 'x\\d' })).text).toContain('new/file.js:1:x1');
});

test('no path leads out of the checkout, or into .git', async () => {
  const { dir, use } = await checkoutWith({});
  await symlink('../scratch', join(dir, 'link'));
  for (const path of ['../scratch/a', 'link/a', '/etc/passwd', '.git/config']) {
    const refused = { failed: true, text: expect.stringContaining('outside the repository') };
    expect([await use('read', { path }), await use('edit', { path, new: '' })]).toEqual([refused, refused]);
  }
});

test('long output keeps the failure and the end, and a long file comes in pages', async () => {
  const { use } = await checkoutWith({});
  const { text } = await use('run', { command: 'seq 50000; echo "TypeError: here"; seq 50000; seq 500 >long; exit 3' });
  expect(text).toMatch(/^\[lines left out\]\n.*50000\nTypeError: here\n1\n.*left out.*50000\n+\[It exited with 3.\]$/s);
  expect(text.length).toBeLessThan(8100);
  expect((await use('read', { path: 'long' })).text).toMatch(/^1\n.*\n400\n\[It goes on at line 401.\]$/s);
  expect((await use('read', { path: 'long', from: 499 })).text).toBe('499\n500\n');
});
