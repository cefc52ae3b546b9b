import { expect } from 'vitest';
import { BRANCH, like, test, tested, testFile } from './support/story.ts';

test('rules mend what the source needs, seen by the tests or not, and only exact rewrites merge', async ({ user }) => {
  const exact = await user.repo(
    'exact',
    tested({
      'index.js': "const { isDate } = require('node:util');\nexports.add = (a, b) => (isDate(a) ? NaN : a + b);\n",
      'examples/log.js': "require('util').log('left as it is');\n",
    }),
  );
  const unseen = await user.repo(
    'unseen',
    tested({
      'index.js': "exports.add = (a, b) => a + b;\nexports.createCipher = require('crypto').createCipher;\n",
      // Node 24 ignores the assignment, so the failure names no cause.
      'test.js': testFile({ adds: 'global.navigator = { a: 1 }; assert.equal(app.add(navigator.a, 2), 3)' }),
    }),
  );
  await user.upgrade('exact', 'unseen');

  expect(await exact.row()).toMatchObject({ status: 'merged' });
  expect(await exact.read('index.js')).toContain("const { types: { isDate } } = require('node:util');");
  expect(await exact.read('examples/log.js')).toContain("require('util').log(");

  const row = await unseen.row();
  expect(row).toMatchObject({ status: 'review', reason: { code: 'needs-person', message: like(/create-cipher/) } });
  expect(row.cells.change.repairs).toMatchObject([
    { skill: 'read-only-globals', kind: 'source', kept: true },
    { skill: 'create-cipher', kind: 'cryptography', kept: true },
  ]);
  expect(await unseen.git('show', `${BRANCH}:index.js`)).toContain('exports.createCipher = createLegacyCipher;');
  expect(await unseen.head()).toBe(unseen.firstCommit);
});
