import { expect, test } from 'vitest';
import { gitHubStage } from '../../../tests/support/forges/github/stage.ts';
import type { GitHubRepository } from '../../../tests/support/forges/github.ts';
import { EXTRA } from '../../../tests/support/size.ts';
import { BRANCH } from '../contract/stage.ts';
import type { Forge } from '../forge.ts';

const stage = gitHubStage();

/** The checks' states. */
async function pass(forge: Forge, repos: GitHubRepository[]): Promise<string[]> {
  const states = repos.map(async ({ path }) => {
    const { head = '' } = await forge.inspect(path, BRANCH, 1);
    const [checks] = await Promise.all([forge.ci.checks(path, head), forge.reviews(path, 1, head)]);
    return checks.map(({ state }) => state);
  });
  return (await Promise.all(states)).flat();
}

test(
  'an idle pass over 500 pull requests is free after the first, in a new process and with a new token',
  EXTRA,
  async () => {
    const { server, open } = await stage();
    const repos = await (await server.organisation()).fleet(500, BRANCH);
    expect(await pass(open(), repos)).toEqual(repos.map(() => 'passed'));
    expect(server.counts()).toEqual({ all: 4000, counted: 4000, graphql: 0, writes: 0 });

    server.resetCounts();
    await pass(open(), repos);
    expect(server.counts()).toEqual({ all: 4000, counted: 0, graphql: 0, writes: 0 });

    server.resetCounts();
    await repos[7]?.status(`${await repos[7].head(BRANCH)}`, 'scan', 'failed');
    expect((await pass(open(server.appEnv()), repos)).filter((state) => state !== 'passed')).toEqual(['failed']);
    expect(server.counts()).toEqual({ all: 4002, counted: 1, graphql: 0, writes: 0 });
  },
  300_000,
);

test('a re-run and an approval each add one request, which is free too', async () => {
  const { server, open, repo, head } = await stage();
  await repo.job(head, 'test', 'passed');
  await repo.job(head, 'test', 'passed');
  await repo.review(1, 'approve');
  await pass(open(), [repo]);
  server.resetCounts();
  await pass(open(), [repo]);
  expect(server.counts()).toMatchObject({ all: 10, counted: 0 });
});
