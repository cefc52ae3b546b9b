import { createHmac } from 'node:crypto';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { LARGE } from '../../tests/support/large-board.ts';
import { served } from './fixture.ts';

const PUBLIC = ['GET /', 'GET /healthz', 'GET /openapi.json'];
const SECRETS = Object.fromEntries(
  ['GITHUB', 'GITLAB', 'GITEA', 'LINEAR'].map((name) => [`${name}_WEBHOOK_SECRET`, 'shared secret']),
);

/** Every route that the router itself knows, with its parameters filled in. */
function routesOf({ routes }) {
  const filled = routes
    .filter(({ method }) => method !== 'ALL')
    .map(
      ({ method, path }) => `${method} ${path.replace(':name', LARGE).replace(':cell', 'note').replace(/:\w+/g, '1')}`,
    );
  return [...new Set<string>(filled)];
}

/** fetch would not send these headers as they are. */
function raw(url, path, headers, method = 'GET', body = '') {
  return new Promise<{ status?: number; body: string }>((resolve, reject) => {
    request(url, { path, method, headers }, async (response) =>
      resolve({ status: response.statusCode, body: await text(response) }),
    )
      .on('error', reject)
      .end(body);
  });
}

test('every route but three refuses a caller with no token, a wrong one or a revoked one', async () => {
  const server = await served(5, { env: SECRETS });
  await server.board.tokens.revoke('ada');
  const routes = [
    ...routesOf(server),
    'GET /no/such/route',
    'POST /',
    'GET /webhooks/github',
    'GET /healthz/',
    'GET /%61pi/rows',
  ];
  expect(routes.length).toBeGreaterThan(25);
  for (const token of ['', 'wrong', server.operator]) {
    for (const route of routes) {
      const [method, path] = route.split(' ');
      const { status } = await server.call(method, path, method === 'GET' ? undefined : {}, token);
      expect(`${route} ${status}`).toBe(`${route} ${PUBLIC.includes(route) ? 200 : 401}`);
    }
  }
});

test("every write refuses a viewer's token and changes nothing, and every read takes it", async () => {
  const server = await served(5, { env: SECRETS });
  const { version } = await server.get('/api/rows/1');
  const bodies = { commands: { command: 'skip', rows: [{ id: 1, version }] }, note: { value: 'mine', previous: null } };
  const state = async () => [await server.board.events(1), await server.get('/api/migrations')];
  const before = await state();
  const writes = routesOf(server).filter((route) => !route.startsWith('GET'));
  expect(writes.length).toBeGreaterThanOrEqual(8);
  for (const route of routesOf(server)) {
    const [method, path] = route.split(' ');
    const response = await server.call(
      method,
      path,
      method === 'GET' ? undefined : (bodies[path.split('/').at(-1)] ?? {}),
      server.viewer,
    );
    await response.body?.cancel();
    const expected = !writes.includes(route) ? [200, 404] : path.startsWith('/webhooks/') ? [401] : [403];
    expect(expected, route).toContain(response.status);
  }
  expect(await state()).toEqual(before);
});

test("DROVER_TOKEN is an operator's, and an empty one is nobody's", async () => {
  const server = await served(1, { env: { DROVER_TOKEN: 'from the environment\n' } });
  expect(await server.get('/api/me', 'from the environment')).toMatchObject({ name: 'DROVER_TOKEN', role: 'operator' });
  const { url } = await served(1, { env: { DROVER_TOKEN: ' ' } });
  expect((await raw(url, '/api/me', { authorization: 'Bearer  ' })).status).toBe(401);
});

test('a Host that is not ours is refused, token or none', async () => {
  const { url, operator } = await served(1, {
    env: { DROVER_ALLOWED_HOSTS: 'drover.test, Board.Test:8443,' },
    publicUrl: new URL('https://public.test'),
  });
  const statusFor = async (host, path = '/api/me') =>
    (await raw(url, path, { host, authorization: `Bearer ${operator}` })).status;
  for (const host of ['localhost:9000', '127.0.0.1', '[::1]:1', 'DROVER.test:5', 'board.test:8443', 'public.test']) {
    expect(await statusFor(host), host).toBe(200);
  }
  for (const host of [
    'other.test',
    'localhost.other.test',
    '127.0.0.1.other.test',
    'board.test',
    'board.test:1',
    '10.0.0.1',
  ]) {
    expect([await statusFor(host), await statusFor(host, '/'), await statusFor(host, '/healthz')], host).toEqual([
      403, 403, 403,
    ]);
  }
  expect([400, 403]).toContain(await statusFor('other.test@localhost'));
  await expect(served(1, { env: { DROVER_ALLOWED_HOSTS: 'https://drover.test' } })).rejects.toMatchObject({
    code: 'usage',
  });
});

test('a page of another site may link to the app, and may call nothing', async () => {
  const { url, operator } = await served(1);
  const statusFor = async (path, headers, method = 'GET') =>
    (await raw(url, path, { authorization: `Bearer ${operator}`, ...headers }, method)).status;
  const pause = `/api/migrations/${LARGE}/pause`;
  expect(await statusFor('/', { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' })).toBe(200);
  expect(await statusFor('/', { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'iframe' })).toBe(403);
  expect(await statusFor('/api/me', { 'sec-fetch-site': 'same-site' })).toBe(403);
  for (const origin of ['https://other.test', 'null', 'http://127.0.0.1:1']) {
    expect([await statusFor(pause, { origin }, 'POST'), await statusFor(pause, { origin }, 'OPTIONS')]).toEqual([
      403, 403,
    ]);
  }
  expect(await statusFor(pause, { origin: url, 'sec-fetch-site': 'same-origin' }, 'POST')).toBe(200);
});

test('no answer may be framed, sniffed or cached, and the page runs only its own script', async () => {
  const { call } = await served(1);
  for (const path of ['/api/rows', '/api/rows/99', '/api/rows.csv']) {
    const headers = Object.fromEntries((await call('GET', path)).headers);
    expect(headers).toMatchObject({
      'x-frame-options': 'DENY',
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
    });
  }
  expect((await call('GET', '/')).headers.get('content-security-policy')).toMatch(
    /^default-src 'none'; script-src 'sha256-[^ ]+';/,
  );
});

test('a body that is too large, too deep or no JSON is refused with its cause', async () => {
  const { url, operator, warnings } = await served(1);
  const put = async (body, more = {}) => {
    const headers = { authorization: `Bearer ${operator}`, 'content-type': 'application/json', ...more };
    const answer = await raw(url, '/api/rows/1/cells/note', headers, 'PUT', body);
    return [answer.status, JSON.parse(answer.body).error.code];
  };
  const large = JSON.stringify({ previous: null, value: 'x'.repeat(300_000) });
  expect(await put(large)).toEqual([413, 'too-large']);
  expect(await put(large, { 'transfer-encoding': 'chunked' })).toEqual([413, 'too-large']);
  expect(await put(JSON.stringify({ previous: null, value: 'x'.repeat(70_000) }))).toEqual([422, 'refused']);
  const deep = '['.repeat(50_000) + ']'.repeat(50_000);
  expect(await put(`{"previous":null,"value":${deep}}`)).toEqual([422, 'refused']);
  expect(await put(`{"previous":${deep},"value":1}`)).toEqual([409, 'stale']);
  for (const body of ['{', '', '[]', '{"value":1}', '{"previous":null}', '{"value":1,"previous":null,"run":"ls"}']) {
    expect(await put(body), body).toEqual([400, 'bad-request']);
  }
  expect((await put('{"value":1,"previous":null}', { 'content-type': 'text/plain' }))[1]).toBe('bad-request');
  expect(warnings).toEqual([]);
});

test('a body may come in chunks, and one that is optional may be missing', async () => {
  const { url, operator, warnings } = await served(1);
  const json = { authorization: `Bearer ${operator}`, 'content-type': 'application/json' };
  const chunked = { ...json, 'transfer-encoding': 'chunked' };
  expect((await raw(url, '/api/rows/1/cells/team', chunked, 'PUT', '{"previous":null,"value":1}')).status).toBe(200);
  expect((await raw(url, `/api/migrations/${LARGE}/pause`, chunked, 'POST')).status).toBe(200);
  expect((await raw(url, '/api/rows', json, 'DELETE')).status).toBe(404);
  expect(warnings).toEqual([]);
});

test('a filter that is left empty is refused, and selects nothing', async () => {
  const { url, operator } = await served(1);
  for (const filter of ['cause', 'risk', 'owner', 'status', 'asOf']) {
    const { status } = await raw(url, `/api/versions?${filter}=`, { authorization: `Bearer ${operator}` });
    expect(status, filter).toBe(400);
  }
});

test('guessing is slowed, and locks out nobody who is signed in', async () => {
  const { call } = await served(1);
  await call('GET', '/api/me');
  let response: Response;
  let guesses = 0;
  do response = await call('GET', '/api/me', undefined, `guess ${guesses++}`);
  while (response.status === 401 && guesses < 500);
  expect([response.status, response.headers.get('retry-after'), guesses > 100]).toEqual([429, '1', true]);
  expect((await call('GET', '/api/me')).status).toBe(200);
});

test("a token that floods is refused for a while, and another's is not", async () => {
  const { url, call, operator, viewer } = await served(1);
  const statuses = new Set();
  for (let round = 0; round < 100 && !statuses.has(429); round++) {
    const answers = await Promise.all(
      Array.from({ length: 50 }, () => raw(url, '/api/me', { authorization: `Bearer ${operator}` })),
    );
    for (const { status } of answers) statuses.add(status);
  }
  expect([...statuses]).toEqual([200, 429]);
  expect((await call('GET', '/api/me', undefined, viewer)).status).toBe(200);
});

test('a webhook takes its signature, and nothing without a secret to check it by', async () => {
  const body = JSON.stringify({ webhookTimestamp: Date.now(), type: 'Issue' });
  const deliver = async ({ url }, secret) => {
    const signature = createHmac('sha256', secret).update(body).digest('hex');
    return (await raw(url, '/webhooks/linear', { 'linear-signature': signature }, 'POST', body)).status;
  };
  const [configured, bare] = [await served(1, { env: SECRETS }), await served(1)];
  expect([
    await deliver(configured, 'shared secret'),
    await deliver(configured, 'other'),
    await deliver(bare, ''),
  ]).toEqual([200, 401, 401]);
});
