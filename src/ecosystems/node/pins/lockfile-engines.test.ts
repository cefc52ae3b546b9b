import { expect, test } from 'vitest';
import { upgrade } from './fixture.ts';

test("the lockfile's copies follow the root and the workspaces, and no dependency's", async () => {
  const files = (root: string, workspace: string) => ({
    'package.json': `{"private":true,"engines":{"node":"${root}"}}`,
    'packages/a/package.json': `{"engines":{"node":"${workspace}"}}`,
    'package-lock.json': `{"packages":{\r\n"":{"engines":{"node":"${root}"}},
      "node_modules/b":{"engines":{"node":"^18"}},"packages/a":{"engines":{"node":"${workspace}"}}}}`,
  });
  expect(await upgrade(files('^18', '^18'))).toMatchObject({
    after: files('^24', '^18 || ^24'),
    dependenciesChanged: false,
  });
});
