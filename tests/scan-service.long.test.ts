import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, vi } from 'vitest';
import { gitStore } from './support/forges/git-store.ts';
import { serve } from './support/registry.ts';
import { app, GREETS, madeUpRegistry } from './support/scan-registry.ts';
import { receiver, scanService } from './support/scan-service.ts';
import { sized } from './support/size.ts';
import { like, test } from './support/story.ts';

const withRegistry = madeUpRegistry();
const BARE = { 'README.md': 'Nothing to scan.' };

/** Serves repositories to anybody, and notes the logins that it is sent. */
async function gitServer() {
  const store = await gitStore({ authorize: () => true });
  const logins: unknown[] = [];
  const server = await serve((request, response) => {
    logins.push(request.headers.authorization);
    request.headers.authorization = 'Basic Og==';
    if (!store.handle(request, response)) response.writeHead(404).end();
  });
  onTestFinished(() => {
    server.close();
    return store.close();
  });
  return { url: server.url, create: store.create, logins };
}

const JOBS = sized(80, 200);
const ROOM = sized(60, 180);

test(`of ${JOBS} jobs posted at once, with the server killed midway, each that was accepted completes and calls back`, async ({
  user,
}) => {
  await withRegistry(user);
  const git = await gitServer();
  await Promise.all([git.create('bare', BARE), git.create('shop', app({ greeter: '1.0.0', calm: '1.2.0' }, GREETS))]);
  const hook = await receiver((_, count) => [count % 7 === 0 ? 500 : 200]);
  const start = () =>
    scanService(user, [git.url, hook.url], '--max-jobs', `${ROOM}`, '--scans', '4', '--skip-last-good');
  const first = await start();
  const answers = await Promise.all(
    Array.from({ length: JOBS }, async (_, index) => {
      const request = { repo_url: git.url + (index === 20 ? 'shop' : 'bare'), callback_url: hook.url + index };
      const response = await first.call('POST', '/webhook', request);
      return { index, status: response.status, ...(await response.json()) };
    }),
  );
  const accepted = answers.filter(({ status }) => status === 202);
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([202, 429]));
  expect(new Set(accepted.map(({ job_id }) => job_id)).size).toBeGreaterThanOrEqual(ROOM);

  await vi.waitUntil(() => hook.got.length >= JOBS / 8, { timeout: 200_000, interval: 5 });
  first.kill();
  await first.stop();
  expect((await user.rows()).filter(({ status }) => status === 'queued').length).toBeGreaterThan(JOBS / 4);
  const second = await start();
  for (const { index, status_url } of accepted) {
    const { state, result, deliveries } = await second.settled(status_url);
    expect([state, deliveries.callback]).toEqual(['completed', 'sent']);
    expect(JSON.parse(hook.got.findLast(({ path }) => path === `/${index}`).body)).toEqual(result);
    expect(result.reports).toMatchObject(index === 20 ? [{ dependency_name: 'greeter', verdict: 'breaking' }] : []);
  }
  expect(await user.rows()).toHaveLength(accepted.length);
});

test('no redirect or submodule leads off the list, and no login of the server goes with a request', async ({
  user,
}) => {
  const [git, outside] = [await gitServer(), await receiver()];
  const targets = { in: git.url, out: outside.url };
  const bouncer = await receiver((path) => [307, { location: path.replace(/^\/(in|out)\//, (_, to) => targets[to]) }]);
  const forge = await receiver(() => [404]);
  await git.create('bare', BARE, 'trunk');
  const nested = await git.create('nested', { '.gitmodules': `[submodule "x"]\npath = x\nurl = ${outside.url}x\n` });
  const work = join(user.dir, 'nested');
  const link = `git clone -q ${git.url}nested ${work} && cd ${work} && git update-index --add --cacheinfo 160000,${await nested.head()},x`;
  await execa('sh', [
    '-c',
    `${link} && git -c user.name=Pat -c user.email=pat@example.com commit -qm Link && git push -q`,
  ]);
  Object.assign(user.env, { GITEA_URL: forge.url, GITEA_TOKEN: 'for-the-forge-alone', no_proxy: '*' });
  await user.write({
    'home/.gitconfig': '[http]\nextraHeader = Authorization: Bearer of-the-operator\n',
    'home/.netrc': 'default login operator password of-the-operator\n',
  });
  const service = await scanService(user, [git.url, bouncer.url]);
  const refusal = like(new RegExp(`${new URL(outside.url).host} is not in DROVER_ALLOWED_HOSTS`));

  const jobs = await Promise.all([
    service.scan({ repo_url: `${bouncer.url}in/bare`, callback_url: `${bouncer.url}out/hook` }),
    service.scan({ repo_url: `${bouncer.url}out/bare` }),
    service.scan({ repo_url: `${git.url}nested/` }),
    service.scan({ repo_url: `${git.url}bare`, branch_name: 'gone' }),
  ]);
  expect(jobs).toMatchObject([
    { state: 'completed', result: { branch_name: 'trunk' }, deliveries: { callback: refusal } },
    { state: 'failed', error: refusal },
    { state: 'failed', error: refusal },
    { state: 'failed', error: like(/has no branch gone/) },
  ]);
  expect([outside.got, forge.got]).toEqual([[], []]);
  expect(new Set([...git.logins, ...bouncer.got.map(({ headers }) => headers.authorization)])).toEqual(
    new Set([undefined]),
  );
});

test("a git host that stalls, or a callback that answers 101, holds up no job's end", async ({ user }) => {
  const silent = await serve(() => {});
  onTestFinished(() => silent.close());
  const upgrade = { connection: 'upgrade', upgrade: 'websocket' };
  const hook = await receiver((_, count) => (count === 1 ? [101, upgrade] : [200]));
  const service = await scanService(user, [silent.url, hook.url], '--timeout', '2');
  expect(await service.scan({ repo_url: `${silent.url}shop`, callback_url: hook.url })).toMatchObject({
    ...{ state: 'failed', error: like(/not fetched in 2 seconds/) },
    deliveries: { callback: 'sent' },
  });
  expect(hook.got).toHaveLength(2);
});
