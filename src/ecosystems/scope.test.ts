import { expect, test } from 'vitest';
import { tree } from './java/fixture.ts';
import { partsOfAll } from './parts.ts';

const pom = (...modules: string[]) =>
  `<project><modules>${modules.map((module) => `<module>${module}</module>`).join('')}</modules></project>`;

test.each([
  [['orders'], ['parent']],
  [['orders/src'], ['parent']],
  [['alone'], ['alone']],
  [['examples/demo'], ['examples/demo']],
  [['group'], ['group/a', 'group/b']],
  [
    ['group/b/inner', 'orders'],
    ['parent', 'group/b'],
  ],
])('the scope %j is built by %j', async (scope, roots) => {
  const checkout = await tree({
    ...{ 'alone/pom.xml': pom(), 'orders/pom.xml': pom(), 'parent/pom.xml': pom('../orders') },
    ...{ 'examples/demo/pom.xml': pom(), 'group/a/pom.xml': pom() },
    ...{ 'group/b/pom.xml': pom('inner'), 'group/b/inner/pom.xml': pom() },
  });
  const found = await partsOfAll(undefined, { env: {} }).find(checkout, ['java'], scope);
  expect(found.map(({ dir }) => dir)).toEqual(roots);
});
