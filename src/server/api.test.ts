import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { LARGE } from '../../tests/support/large-board.ts';
import { changeAt } from '../board/fixture.ts';
import { served } from './fixture.ts';

const ids = ({ rows }) => rows.map(({ id }) => id);
const asking = (question) =>
  ({ status: 'review', reason: { code: 'ask', message: 'Merge?', resumeAt: 'green', question } }) as const;

test('pages in either direction cover every matching row once, and filters combine', async () => {
  const { get, board } = await served(230);
  const all = (await board.list()).map(({ row }) => row);
  const pages = async (query) =>
    (
      await Promise.all([0, 70, 140, 210, 280].map((offset) => get(`/api/rows?${query}&limit=70&offset=${offset}`)))
    ).flatMap(ids);
  const byRisk = all.toSorted((a, b) => (a.risk ?? 0) - (b.risk ?? 0)).map(({ id }) => id);
  expect([await pages('sort=risk'), await pages('sort=risk&order=desc')]).toEqual([byRisk, byRisk.toReversed()]);

  const mine = all.filter(
    ({ owners, status, risk }) => owners?.[0] === '@acme/payments' && ['merged', 'open'].includes(status) && risk === 1,
  );
  expect(mine.length).toBeGreaterThan(3);
  const filter = '/api/rows?status=merged&status=open&risk=1';
  expect(ids(await get(`${filter}&mine=true`))).toEqual(ids({ rows: mine }));
  expect((await get(`${filter}&owner=ACME/payments`)).total).toBe(mine.length);
  expect((await get(`${filter}&mine=true&owner=acme/data`)).total).toBe(0);
  expect((await get('/api/rows?search=API+Billing')).rows.map(({ name }) => name)).toEqual([
    'acme/billing-api',
    'acme/billing-api-2',
  ]);
  expect([ids(await get('/api/rows?search=%237')), ids(await get('/api/rows?search=%25'))]).toEqual([[7], []]);
});

test.each(['status=nope', 'limit=0', 'limit=501', 'offset=-1', 'risk=6', 'sort=x', 'stauts=stuck', 'limit=1&limit=2'])(
  'the query %s is refused, and not taken for no filter',
  async (query) => {
    const { get } = await served(1);
    expect((await get(`/api/rows?${query}`)).error.code).toBe('bad-request');
  },
);

test('an edit is recorded with its name, and one made on stale data is refused with the newer value', async () => {
  const { call, board } = await served(3);
  const put = async (cell, body) => {
    const response = await call('PUT', `/api/rows/1/cells/${cell}`, body);
    return { code: response.status, ...(await response.json()) };
  };
  expect(await put('note', { value: 'first', previous: null })).toMatchObject({ code: 200, cells: { note: 'first' } });
  expect((await board.events(1)).at(-1)).toMatchObject({ actor: 'person:ada', action: 'set', why: 'note="first"' });
  await board.set(1, 'note', 'newer', 'cy');
  expect(await put('note', { value: 'late', previous: 'first' })).toMatchObject({
    code: 409,
    current: 'newer',
    error: { code: 'stale' },
  });
  expect(await put('constructor', { value: 1, previous: null })).toMatchObject({ code: 200 });
  for (const cell of ['evidence', 'head', 'approved', 'target', '__proto__']) {
    expect((await put(cell, { value: 'x', previous: null })).code, cell).toBe(422);
  }
  const racing = await Promise.all(['a', 'b', 'c'].map((value) => put('note', { value, previous: 'newer' })));
  expect(racing.map(({ code }) => code).sort()).toEqual([200, 409, 409]);
});

test('an approval or a risk that was meant for one commit never reaches the next', async () => {
  const { call, get, write, board } = await served(3);
  await write(1, { ...asking('first'), change: changeAt('head-1'), risk: 4 });
  const seen = await get('/api/rows/1');
  await write(1, { ...asking('second'), change: changeAt('head-2'), risk: 4 });
  const approve = async (version) =>
    (await (await call('POST', '/api/commands', { command: 'approve', rows: [{ id: 1, version }] })).json()).results;
  expect(await approve(seen.version)).toMatchObject([{ id: 1, error: { code: 'stale' } }]);
  expect((await call('PUT', '/api/rows/1/cells/risk', { value: 1, previous: 4, version: seen.version })).status).toBe(
    409,
  );
  expect((await call('PUT', '/api/rows/1/cells/risk', { value: 1, previous: 4 })).status).toBe(400);
  expect((await board.row(1)).row).toMatchObject({ status: 'review', risk: 4 });
  expect(await approve((await get('/api/rows/1')).version)).toEqual([{ id: 1, status: 'green' }]);
  expect((await board.row(1)).row.approved).toEqual(['second']);
});

test('retrying a cause moves its rows and no others, and one that refuses costs only itself', async () => {
  const { call, get } = await served(230);
  const before = await get('/api/overview');
  const [{ cause, count }] = before.causes;
  const { rows } = await get(`/api/versions?cause=${encodeURIComponent(cause)}`);
  const [merged] = (await get('/api/versions?status=merged')).rows;
  const { results } = await (
    await call('POST', '/api/commands', { command: 'retry', rows: [merged, { id: 999, version: '' }, ...rows] })
  ).json();
  expect(results.map(({ status, error }) => status ?? error.code)).toEqual([
    'refused',
    'unknown-row',
    ...Array(count).fill('queued'),
  ]);
  const after = await get('/api/overview');
  expect([after.statuses.stuck, after.causes]).toEqual([before.statuses.stuck - count, before.causes.slice(1)]);
});

test('a pause and a resume are recorded with their names, and a resume does not lift a later pause', async () => {
  const { call, get } = await served(60);
  const post = async (action, body) => (await call('POST', `/api/migrations/${LARGE}/${action}`, body)).json();
  expect((await get('/api/overview')).forecast).not.toBeNull();
  const { paused } = await post('pause', { reason: 'Freeze' });
  expect([paused.why, (await get('/api/overview')).forecast]).toEqual(['Paused by ada: Freeze', null]);
  expect((await post('resume', { pausedAt: '2020-01-01T00:00:00.000Z' })).error.code).toBe('stale');
  expect(await post('resume', { pausedAt: paused.at })).toMatchObject({
    paused: null,
    pauses: [
      { person: 'ada', action: 'pause' },
      { person: 'ada', action: 'resume' },
    ],
  });
  expect((await call('POST', '/api/migrations/other/pause')).status).toBe(404);
});

test("the stream tells of another process's write, and ends when its token is revoked", async () => {
  const { call, board } = await served(3);
  const reader = (await call('GET', '/api/changes')).body.pipeThrough(new TextDecoderStream()).getReader();
  expect((await reader.read()).value).toBe('data: {"all":true,"rows":[]}\n\n');
  await board.set(2, 'note', 'hello', 'cy');
  expect((await reader.read()).value).toBe('data: {"all":false,"rows":[2]}\n\n');
  await board.tokens.revoke('ada');
  expect((await reader.read()).done).toBe(true);
});

test("the export holds the filter's rows, and no formula", async () => {
  const { call, get, board } = await served(1200);
  const [{ id }] = (await get('/api/rows?status=merged')).rows;
  await board.set(id, 'note', '=HYPERLINK("x")\né', 'cy');
  const bytes = Buffer.from(
    await (await call('GET', '/api/rows.csv?status=merged&status=queued&status=open&status=skipped')).arrayBuffer(),
  );
  const records = parse(bytes, { bom: true, columns: true });
  const { statuses } = await get('/api/overview');
  expect([bytes[0], records.length]).toEqual([
    0xef,
    statuses.merged + statuses.queued + statuses.open + statuses.skipped,
  ]);
  expect(records.find((record) => record.id === String(id))).toMatchObject({
    note: '\'=HYPERLINK("x")\né',
    owners: expect.stringMatching(/^'@acme/),
  });
});

test('a secret in a reason or a log reaches no reader, and a log is had only through its own row', async () => {
  const secret = 'a-registry-password-0123';
  const { get, call, write, board } = await served(3, { env: { NPM_TOKEN: secret } });
  const log = await board.attach(`sent ${secret.replace('-', '\u001b[31m-')}`);
  const gate = {
    name: 'test',
    command: 'npm test',
    result: 'failed',
    exitCode: 1,
    durationMs: 1,
    log,
    tests: { passed: 0, failed: 1, skipped: 0 },
  };
  await write(1, {
    status: 'stuck',
    reason: { code: 'odd', message: `It sent ${secret}` },
    baseline: { gates: [gate], findings: [] },
  } as never);
  for (const path of ['/api/rows', '/api/rows/1', '/api/overview', '/api/rows.csv', `/api/rows/1/logs/${log}`]) {
    const body = await (await call('GET', path)).text();
    expect([body.includes(secret), body.includes('[masked NPM_TOKEN]')], path).toEqual([false, true]);
  }
  expect([
    (await get(`/api/rows?search=${secret}`)).total,
    (await call('GET', `/api/rows/2/logs/${log}`)).status,
  ]).toEqual([0, 404]);
});

test('the OpenAPI document has every route, and describes their answers', async () => {
  const { get, routes } = await served(100);
  const document = await get('/openapi.json', '');
  const documented = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  const real = routes
    .filter(({ method }) => method !== 'ALL')
    .map(({ method, path }) => `${method} ${path.replace(/:(\w+)/g, '{$1}')}`);
  expect(new Set([...documented, 'GET /openapi.json'])).toEqual(new Set(real));

  const ajv = addFormats(new Ajv2020({ strict: false }));
  for (const path of [
    '/healthz',
    '/api/me',
    '/api/migrations',
    '/api/overview',
    '/api/rows',
    '/api/versions',
    '/api/rows/{id}',
  ]) {
    const { schema } = document.paths[path].get.responses[200].content['application/json'];
    const validate = ajv.compile({ ...schema, components: document.components });
    validate(await get(path.replace('{id}', '1')));
    expect([validate.errors, validate({})], path).toEqual([null, false]);
  }
});
