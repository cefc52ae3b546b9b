import { rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workshop } from '../../../tests/support/extraction.ts';
import { tree } from '../../../tests/support/tree.ts';
import { Monolith } from './monolith.ts';
import { settingsOf } from './options.ts';
import { bundle } from './parity-bundle.ts';

test('a file that has become a link out of the checkout is not bundled', async () => {
  const shop = await workshop({ 'src/a.js': "export { default } from './data.json';", 'src/data.json': '"inside"' });
  const monolith = await Monolith.open(shop.repo(), settingsOf({}));
  expect(await bundle(shop.dir, './src/a.js', '20', monolith)).toContain('inside');

  const elsewhere = await tree({ 'data.json': '"outside"' });
  await rm(join(shop.dir, 'src/data.json'));
  await symlink(join(elsewhere, 'data.json'), join(shop.dir, 'src/data.json'));
  await expect(bundle(shop.dir, './src/a.js', '20', monolith)).rejects.toThrow('outside the repository');
});
