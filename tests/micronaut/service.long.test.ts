import { expect } from 'vitest';
import { EXTRA } from '../support/size.ts';
import { test } from '../support/story.ts';
import { shopOf } from './shop.ts';

test('a service builds, passes and boots on Micronaut 4, and only its answers show the changed date', {
  ...EXTRA,
  timeout: 900_000,
}, async ({ user }) => {
  const shop = await shopOf(user, ['catalog', 'notifications', 'shipping']);
  await user.write({
    'shop.ts': `import { micronaut4 } from 'drover/recipes';
      export default { ...micronaut4({ together: true }), gates: { build: false }, repair: { maxTrials: 0 } };`,
  });
  await user.drover('run', 'shop.ts', shop.path);
  const { stdout } = await user.drover('show', '1');
  expect(stdout).toMatch(/test .* passes\n +boot .* passes\n +behaviour .* regressed/);
  expect(stdout).toContain('GET /invoices/1: body.issuedAt was 1700000000000, and is now "2023-11-14T22:13:20Z"');
  expect(stdout).toContain('micronaut-serialization');
});
