import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { accessibilityFlaws, eventually, webStories } from './support/browser.ts';
import { editing, HONEST, isJudge, migration, service, verdict } from './support/fleet.ts';
import { largeBoard } from './support/large-board.ts';
import { startPostgres } from './support/postgres.ts';
import { serve } from './support/serve.ts';
import { sized } from './support/size.ts';
import { startWorker } from './support/workers.ts';

const test = webStories();

const MARKUP = '<img src=x onerror=alert(1)><b id=injected>';
/** The first two have each theme and each width. */
const LOOKS = [
  { colorScheme: 'light', width: 1360 },
  { colorScheme: 'dark', width: 380 },
  { colorScheme: 'light', width: 380 },
  { colorScheme: 'dark', width: 1360 },
].slice(0, sized(2, 4));

/** Row 1 is mended by a model and waits in review, 2 is stuck, and 3 waits for 1. Every text in them holds markup. */
async function troubledFleet(user) {
  const noisy = (index) => `console.log('\\x1b[31mred alarm\\x1b[0m ${MARKUP}');\n${index}`;
  await user.repo('billing', service({ 'index.js': noisy(service()['index.js']) }));
  await user.repo(
    '<b id=injected>',
    service({
      'index.js': noisy(`exports.add = (a, b) => require('./lib')['sum']?.(a, b) ?? JSON.parse('${MARKUP}');\n`),
    }),
  );
  await user.repo('checkout', service());
  await user.models((request) =>
    isJudge(request)
      ? verdict('pass')
      : editing(request, { ...HONEST, new: `lib.total(/* ${MARKUP} \u202e */` }, `Done. ${MARKUP}`),
  );
  const targets = "targets: ['billing', '<b id=injected>', { target: 'checkout', waitsFor: ['billing'] }]";
  await user.write({
    'm.ts': migration(
      `${targets}, repair: { agents: ['anthropic/claude-haiku-4-5'], maxAttempts: 1, maxUsd: 20, remember: false }`,
    ),
  });
  await user.drover('run', 'm.ts');
  await user.drover('set', '1', `note=${MARKUP}`);
  expect((await user.rows()).map(({ status }) => status)).toEqual(['review', 'stuck', 'blocked']);
}

async function openEveryFold(page) {
  const closed = page.locator('details:not([open]) > summary');
  do {
    while ((await closed.count()) > 0) await closed.first().click();
    await page.locator('.loading').first().waitFor({ state: 'detached' });
  } while ((await closed.count()) > 0);
}

async function check(page, name, looks = LOOKS) {
  for (const { colorScheme, width } of looks) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    const overflows = await page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
    expect([overflows, ...(await accessibilityFlaws(page))], `${name}, ${colorScheme}, ${width}`).toEqual([false]);
  }
}

test("a row's page shows its evidence, its agent and what it unblocks, and all of that as text", async ({
  user,
  page,
}) => {
  await troubledFleet(user);
  const server = await serve(user);
  await page.goto(server.link);
  await page.getByText('Stuck rows by cause').waitFor();
  expect(await server.get('/api/workers')).toEqual({ shared: false, workers: [], declined: [], declinedCount: 0 });
  expect(await page.getByRole('region', { name: 'Workers' }).count()).toBe(0);
  await page.getByRole('link', { name: 'Review 1' }).click();
  await page.getByRole('link', { name: 'billing' }).click();
  const section = (name) => page.getByRole('region', { name });
  await section('Unblocks').getByRole('link', { name: 'checkout' }).waitFor();
  await openEveryFold(page);
  expect(await section('Change').innerText()).toContain(`lib.total(/* ${MARKUP} ⟨U+202E⟩ */`);
  expect(await section('Agents').innerText()).toContain(`Done. ${MARKUP}`);
  expect(await section('Details').innerText()).toMatch(/Cost\s+<?\$0\.\d\d/);
  expect(
    await section(/^Risk \d of 5/)
      .getByRole('listitem')
      .count(),
  ).toBeGreaterThan(0);
  expect(await section('Gates and tests').getByRole('row').last().innerText()).toMatch(
    /test\s+1 passed.*1 passed.*passes/s,
  );
  expect(await page.locator('#injected, img').count()).toBe(0);

  await page.getByRole('button', { name: 'Log of test, after the change' }).click();
  const alarm = page.getByRole('dialog').getByText('red alarm', { exact: true });
  expect(await alarm.evaluate((element) => getComputedStyle(element).color)).toBe('rgb(255, 123, 114)');
  expect(await page.locator('#injected, img').count()).toBe(0);
  await page.keyboard.press('Escape');
  await section('Unblocks').getByRole('link').click();
  await section('Waits for').getByRole('link', { name: 'billing' }).waitFor();

  for (const path of ['/', '/rows', '/rows/2']) {
    await page.goto(`${server.url}/#${path}`);
    await page.getByText('<b id=injected>').first().waitFor();
    expect(await page.locator('#injected, img').count()).toBe(0);
  }
});

test('every page passes axe and fits its window: empty and full, light and dark, wide and narrow', async ({
  user,
  page,
}) => {
  const server = await serve(user);
  async function visit(pages) {
    for (const [path, text] of Object.entries(pages)) {
      await page.goto(`${server.url}/#${path}`);
      await page.reload();
      await page.getByText(text).first().waitFor();
      if (/\d/.test(path)) await openEveryFold(page);
      await check(page, path);
    }
  }
  await visit({ '/': 'Sign in to Drover' });
  await page.goto(server.link);
  await page.getByText('Live').waitFor();
  await visit({
    '/': 'No rows yet',
    '/rows': 'No rows yet',
    '/review': 'No question waits',
    '/rows/1': 'no row 1',
    '/x': 'no such page',
  });

  await troubledFleet(user);
  await largeBoard(join(user.dir, '.drover'), 60);
  await visit({
    '/': 'Stuck rows by cause',
    '/review': 'files changed',
    '/rows/1': 'Unblocks',
    '/rows/2': 'regressed',
  });
  await page.getByRole('button', { name: 'Log of test, after the change' }).click();
  await page.getByRole('dialog').getByText('red alarm').first().waitFor();
  await check(page, 'a log');
  await visit({ '/rows': 'acme/billing-api' });
  await page.getByLabel('Select billing', { exact: true }).click();
  await page.locator('[data-row="1"] [data-cell=status]').click();
  await check(page, 'a menu and a selection');
});

test('two servers show the workers of one board, as text, and outlast a restart of PostgreSQL', async ({
  user,
  page,
}) => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  Object.assign(user.env, { DROVER_DATABASE_URL: await postgres.newDatabase(), DROVER_ALLOWED_HOSTS: 'git.test' });
  await user.repo('billing', service());
  await user.write({
    'm.ts': `import { defineMigration, defineStage } from 'drover';
      const hold = defineStage({ name: 'hold', picks: { status: 'queued' }, writes: [], run: () => new Promise(() => {}) });
      export default defineMigration({ name: 'held', steps: [], stages: [hold], targets: ['billing', 'elsewhere'] });`,
  });
  const [first, second] = await Promise.all([serve(user, 'm.ts', '--workers'), serve(user)]);
  const workers = await Promise.all([
    startWorker(user, 'ann', [join(user.dir, 'm.ts'), '--concurrency', '2']),
    startWorker(user, MARKUP, ['--concurrency', '1']),
  ]);
  for (const worker of workers) onTestFinished(() => void worker.signal('SIGKILL'));

  await page.goto(`${second.url}/#token=${first.token}`);
  const panel = page.getByRole('region', { name: 'Workers' });
  await eventually(() => panel.innerText()).toMatch(
    /ann\s+ready\s+1 of 2 busy\s+#1\s+Serves held.*No worker takes 1 row\s+#2/s,
  );
  expect(await panel.getByRole('listitem').filter({ hasText: MARKUP }).innerText()).toContain('Does not serve held.');
  expect(await page.locator('#injected, img').count()).toBe(0);
  await check(page, 'workers', LOOKS.slice(0, 2));

  await postgres.restart();
  workers[0].signal('SIGTERM');
  await panel.getByText('draining').waitFor();
  expect(await (await first.call('GET', '/metrics')).text()).toMatch(
    /workers{state="ready"} 1.*workers{state="draining"} 1.*worker_slots 3.*busy_slots 1.*serving_workers{migration="held"} 1/s,
  );
  await panel.getByRole('link', { name: '#1' }).click();
  await first.call('PUT', '/api/rows/1/cells/note', { previous: null, value: 'Through the other server' });
  await page.getByText('Through the other server').first().waitFor();
  expect((await second.stop()).stderr).toContain('Give all one DROVER_CALLBACK_SECRET.');
});

test('the accessibility check can fail', async ({ page }) => {
  await page.setContent('<button></button>');
  expect((await accessibilityFlaws(page)).join()).toContain('button-name');
});
