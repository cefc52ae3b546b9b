import { expect } from 'vitest';
import { storiesOn } from '../support/forge-story.ts';
import { startGitea } from '../support/forges/gitea.ts';
import { extraction, shop } from '../support/monolith.ts';
import { EXTRA } from '../support/size.ts';

const test = storiesOn(startGitea);

test(
  'on a real Gitea, one watching run takes a file through all of its pull requests',
  EXTRA,
  async ({ user, scene }) => {
    const repo = await scene.repo(
      'shop',
      shop({
        'src/round.js': 'export const round = (value) => Math.round(value);\n',
        'src/main.js': "import { round } from './round.js';\nexport const price = (net) => round(net);\n",
        'test.js':
          "import test from 'node:test'; import { price } from './src/main.js'; test('runs', () => price(1));\n",
        'smoke.js': '',
      }),
    );
    await user.write({
      'm.ts': extraction().replace('merge:', 'ci: { settleSeconds: 0, patienceMinutes: 0 }, merge:'),
    });
    const merged = async () => (await repo.pulls()).filter(({ state }) => state === 'merged').map(({ title }) => title);
    await scene.watching([], (until) => until(async () => (await merged()).length === 4));
    expect((await merged()).slice(1)).toEqual(
      ['Extract', 'Raise the flag of', 'Clean up'].map((verb) => `${verb} src/round.js`),
    );
    expect(await repo.git('show', 'main:src/main.js')).toContain("'@shop/modules/round'");
  },
);
