import { expect } from 'vitest';
import { BRANCH, storiesOn } from '../support/forge-story.ts';
import { startGitea } from '../support/forges/gitea.ts';

const test = storiesOn(startGitea);

test('a row names the head that landed, though Gitea has lost track of the last push', async ({ user, scene }) => {
  const repo = await scene.repo('app');
  await scene.run();
  const first = await repo.head(BRANCH);
  await repo.commit({ 'NEWS.md': 'News\n' });
  await scene.run();
  const second = await repo.head(BRANCH);
  await expect.poll(() => repo.git('rev-parse', 'refs/pull/1/head'), { timeout: 60_000 }).toBe(second);
  // Gitea moves this ref in the background, and a crash loses that.
  await repo.git('update-ref', 'refs/pull/1/head', first);
  await scene.settle();
  expect(await repo.git('diff', second, 'main')).toBe('');
  expect(await user.show('1')).toMatchObject({ status: 'merged', cells: { pr: { landed: { head: second } } } });
});
