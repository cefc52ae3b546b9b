import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import { accessibilityFlaws, eventually, webStories } from './support/browser.ts';
import { migration, RENAME_BOTH, service } from './support/fleet.ts';
import { largeBoard } from './support/large-board.ts';
import { serve } from './support/serve.ts';

const test = webStories();

const rowOf = (page, name) => page.getByRole('row').filter({ has: page.getByRole('link', { name, exact: true }) });
const cellOf = (page, name, cell) => rowOf(page, name).locator(`[data-cell=${cell}]`);
const column = (page, cell) => page.locator(`[role=gridcell][data-cell=${cell}]`).allInnerTexts();

async function rollout(user, page, rows = 300) {
  await largeBoard(join(user.dir, '.drover'), rows);
  const server = await serve(user);
  await page.goto(server.link);
  await page.getByRole('link', { name: 'Rows', exact: true }).click();
  await rowOf(page, 'acme/billing-api').waitFor();
  return server;
}

test('the link signs in with one click, a viewer cannot steer, and a revoked token is signed out', async ({
  user,
  page,
}) => {
  const server = await rollout(user, page);
  expect(page.url()).not.toContain(server.token);
  await page.goto(`${server.url}/#token=from-before-a-restart`);
  await page.waitForURL(`${server.url}/#/`);
  await page.goto(`${server.url}/#/rows`);
  await page.reload();
  await page.getByText('pat operator').waitFor();
  await page.getByRole('button', { name: 'Sign out' }).click();

  const signIn = async (token) => {
    await page.getByLabel('Token').fill(token);
    await page.keyboard.press('Enter');
  };
  await signIn('wrong');
  await page.getByRole('alert').getByText('The token is wrong').waitFor();
  await signIn((await user.drover('token', 'create', 'bo')).stdout);
  await page.getByText('bo viewer').waitFor();
  await cellOf(page, 'acme/billing-api', 'note').click();
  expect(await page.getByRole('grid').locator('input').count()).toBe(0);

  await user.drover('token', 'revoke', 'bo');
  await page.getByRole('heading', { name: 'Sign in to Drover' }).waitFor();
});

test('filters, search and order live in the address, and the export follows them', async ({ user, page }) => {
  const server = await rollout(user, page);
  await page.getByRole('search').getByRole('button', { name: 'Status' }).click();
  await page.getByRole('checkbox', { name: 'review' }).click();
  await page.keyboard.press('Escape');
  await page.getByRole('columnheader', { name: 'Risk' }).getByRole('button').click();
  await page.keyboard.press('/');
  await page.keyboard.type('ing-');
  await page.waitForURL(/#\/rows\?status=review&sort=risk&order=desc&search=ing-$/);

  await page.reload();
  const expected = (await user.rows()).filter(({ status, target }) => status === 'review' && target.includes('ing-'));
  expect(expected.length).toBeGreaterThan(1);
  await eventually(() => column(page, 'risk')).toEqual(
    expected
      .map(({ risk }) => String(risk))
      .sort()
      .reverse(),
  );
  expect(await page.getByRole('searchbox').inputValue()).toBe('ing-');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Export CSV' }).click(),
  ]);
  expect((await readFile(await download.path(), 'utf8')).trim().split('\n')).toHaveLength(expected.length + 1);

  await page.getByRole('link', { name: 'Clear' }).click();
  await page.getByRole('button', { name: 'My rows' }).click();
  await page.getByText('No row matches').waitFor();
  await user.drover('set', '9', 'owners=@acme/data,pat');
  await eventually(() => column(page, 'owners')).toEqual(['@acme/data, pat']);
  await server.stop();
  await page.getByText('Reconnecting').waitFor();
});

test('lowering a risk in its cell lets the loop merge, and so does approving in the queue', async ({ user, page }) => {
  const repos = [await user.repo('billing', service()), await user.repo('search', service())];
  const risky = "step('warn', (repo) => repo.report({ code: 'odd', message: 'It looks odd.', risk: 4 }))";
  await user.write({ 'm.ts': migration("targets: ['billing', 'search']", `${RENAME_BOTH}, ${risky}`) });
  await page.goto((await serve(user, 'm.ts', '--auto-merge')).link);
  await page.getByRole('link', { name: '2 in review' }).waitFor();

  await page.getByRole('link', { name: 'Rows', exact: true }).click();
  await cellOf(page, 'billing', 'risk').click();
  await page.getByRole('menuitem', { name: 'Lowest' }).click();
  await eventually(() => column(page, 'status')).toEqual(['merged', 'review']);
  expect([await repos[0].subjects(), await repos[1].subjects()]).toEqual([['rename', 'Start'], ['Start']]);

  await page.getByRole('link', { name: 'Review 1' }).click();
  const question = page.getByRole('article', { name: 'search' });
  await question.getByText('Risk 4 is above the limit of 2.').waitFor();
  await question.getByText('2 files changed').click();
  await question.getByText('exports.total = (a, b) => a + b;').waitFor();
  await question.getByRole('button', { name: 'Approve' }).click();
  await question.getByText('merged', { exact: true }).waitFor();
  expect(await repos[1].subjects()).toEqual(['rename', 'Start']);
  await question.getByRole('link', { name: 'search' }).click();
  await page.getByRole('region', { name: 'Timeline' }).getByText('pat approved').waitFor();
});

test('an edit that somebody has overtaken is refused, shows the newer value, and keeps what was typed', async ({
  user,
  page,
}) => {
  await rollout(user, page);
  await cellOf(page, 'acme/search-api', 'note').click();
  await page.keyboard.type('mine');
  await user.drover('set', '2', 'note=theirs');
  await user.drover('set', '3', 'note=seen live');
  await cellOf(page, 'acme/checkout-api', 'note').getByText('seen live').waitFor();
  await page.keyboard.press('Enter');
  await page.getByRole('alert').getByText('It now reads: theirs').waitFor();
  expect((await user.show('2')).cells.note).toBe('theirs');
  expect(await accessibilityFlaws(page)).toEqual([]);
  await page.keyboard.press('Enter');
  await cellOf(page, 'acme/search-api', 'note').getByText('mine').waitFor();

  await page.keyboard.press('Enter');
  await page.keyboard.type('never mind');
  await page.keyboard.press('Escape');
  await page.keyboard.press('o');
  await page.getByText('note="mine"').waitFor();
  expect((await user.show('2')).cells.note).toBe('mine');
});

test('the keyboard reaches the last of 3,000 rows with few on the page, and skips a selection', async ({
  user,
  page,
}) => {
  const server = await rollout(user, page, 3000);
  await page.getByRole('grid').focus();
  await page.keyboard.press('End');
  await page.locator('[data-row="3000"] #grid-cursor').waitFor();
  expect(await page.getByRole('row').count()).toBeLessThan(60);

  await page.goto(`${server.url}/#/rows?status=queued`);
  const [a, b, c] = (await server.get('/api/rows?status=queued')).rows;
  await page.locator(`[data-row="${a.id}"] #grid-cursor`).waitFor();
  for (const key of ['x', 'j', 'Shift+ArrowDown']) await page.keyboard.press(key);
  await user.drover('reject', String(b.id));
  await page.keyboard.press('s');
  await page.getByRole('dialog', { name: 'Skip 3 rows?' }).waitFor();
  await page.keyboard.press('Enter');
  await page.getByText('Skipped 2 rows, and 1 refused').waitFor();
  expect(await Promise.all([a, b, c].map(async ({ id }) => (await server.get(`/api/rows/${id}`)).status))).toEqual([
    'skipped',
    'closed',
    'skipped',
  ]);
});

test('selecting many takes no row that the page has not shown', async ({ user, page }) => {
  const server = await rollout(user, page);
  await page.route('**/api/changes', () => {});
  await page.goto(`${server.url}/#/rows?status=skipped&status=queued`);
  await page.reload();
  const { rows } = await server.get('/api/rows?status=skipped&status=queued');
  await page.locator(`[data-row="${rows[0].id}"]`).waitFor();
  await user.drover('skip', String((await server.get('/api/rows?status=stuck')).rows[0].id));
  await page.getByLabel('Select all that match').click();
  await page.getByRole('region', { name: 'Selected rows' }).getByText(`${rows.length} rows`).waitFor();
  await page.getByText('Connecting…').waitFor();
});

test('an editor keeps its cell when a column appears, and its lines', async ({ user, page }) => {
  await rollout(user, page);
  await user.drover('set', '2', 'team=one\ntwo');
  // The column can come before its value, and an edit of the empty cell would be stale.
  await cellOf(page, 'acme/search-api', 'team').filter({ hasText: 'one' }).click();
  await page.keyboard.press('Control+End');
  await user.drover('set', '3', 'signoff=yes');
  await user.drover('set', '3', 'note=seen live');
  await page.getByText('seen live').waitFor();
  await page.keyboard.type('!\n');
  await page.getByRole('columnheader', { name: 'signoff' }).waitFor();
  const { cells } = await user.show('2');
  expect([cells.team, cells.signoff]).toEqual(['one\ntwo!', undefined]);
});

test('the overview retries all rows of a cause, and pauses and resumes', async ({ user, page }) => {
  await rollout(user, page);
  const stuck = async () =>
    (await user.rows()).filter(({ status }) => status === 'stuck').map(({ signature }) => signature);
  const before = await stuck();
  await page.getByRole('link', { name: 'Overview' }).click();
  const cause = page.getByRole('listitem').filter({ hasText: 'regression: native-addon' });
  await cause.getByRole('button', { name: 'Retry all' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Retry' }).click();
  await cause.waitFor({ state: 'detached' });
  expect(await stuck()).toEqual(before.filter((signature) => signature !== 'native-addon'));

  await page.getByRole('button', { name: 'Pause' }).click();
  await page.keyboard.type('Black Friday\n');
  await page.getByText('Paused by pat: Black Friday').waitFor();
  expect((await user.drover('status')).stdout).toContain('is paused');
  await page.getByRole('button', { name: 'Resume' }).click();
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Pause' }).waitFor();
  expect((await user.drover('status')).stdout).not.toContain('is paused');
});
