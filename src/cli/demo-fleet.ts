import { nodeUpgrade } from '../recipes/index.ts';
import type { LoadedMigration } from './load-migration.ts';

const manifest = (name: string, scripts: Record<string, string>, more: object = {}): string =>
  `${JSON.stringify({ name, version: '1.0.0', private: true, ...more, scripts }, null, 2)}\n`;

/** Repositories on Node 20, one for each way that a row can go. None has dependencies, so none needs a registry. */
export const DEMO_FLEET: Record<string, Record<string, string>> = {
  billing: {
    '.nvmrc': '20\n',
    Dockerfile: 'FROM node:20-alpine\nCOPY . .\n',
    '.github/workflows/ci.yml': `on: [push]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: '20.x'
      - run: npm test
`,
    'package.json': manifest('billing', { test: 'node --test' }, { engines: { node: '^20' } }),
    'invoice.js': 'exports.total = (lines) => lines.reduce((sum, { cents, count }) => sum + cents * count, 0);\n',
    'invoice.test.js': `const assert = require('node:assert');
const { test } = require('node:test');
const { total } = require('./invoice');

test('adds up the lines', () => assert.equal(total([{ cents: 250, count: 2 }]), 500));
test('an empty invoice is free', () => assert.equal(total([]), 0));
`,
  },
  gateway: {
    '.tool-versions': 'nodejs 20\n',
    'package.json': manifest('gateway', { start: 'node server.js', test: 'node test.js' }),
    'routes.js':
      "exports.route = (url) => (url === '/' ? { status: 200, body: 'ok' } : { status: 404, body: 'not found' });\n",
    'server.js': `const { route } = require('./routes');

require('node:http')
  .createServer(({ url }, response) => response.writeHead(route(url).status).end())
  .listen(process.env.PORT, '127.0.0.1');
`,
    'test.js': `const assert = require('node:assert');
const { route } = require('./routes');

assert.equal(route('/').status, 200);
assert.equal(route('/missing').status, 404);
`,
  },
  ledger: {
    '.node-version': '20\n',
    'package.json': manifest('ledger', { test: 'node --test' }),
    'day.js': `const { isDate } = require('node:util');

exports.day = (when) => (isDate(when) ? when : new Date(when)).toISOString().slice(0, 10);
`,
    'day.test.js': `const assert = require('node:assert');
const { test } = require('node:test');
const { day } = require('./day');

test('takes a date or a number', () => assert.equal(day(new Date(0)), day(0)));
`,
  },
  storefront: {
    '.nvmrc': '20\n',
    'package.json': manifest('storefront', { test: 'node --test' }),
    'link.js': `const inBrowser = typeof navigator !== 'undefined';

exports.link = (path) => (inBrowser ? window.location.origin : 'https://shop.example') + path;
`,
    'link.test.js': `const assert = require('node:assert');
const { test } = require('node:test');
const { link } = require('./link');

test('links to the shop on the server', () => assert.equal(link('/cart'), 'https://shop.example/cart'));
`,
  },
  vault: {
    '.nvmrc': '20\n',
    'package.json': manifest('vault', { test: 'node --test' }),
    'seal.js': `const crypto = require('node:crypto');

exports.seal = (text, password) => {
  const cipher = crypto.createCipher('aes-256-ctr', password);
  return cipher.update(text, 'utf8', 'hex') + cipher.final('hex');
};
`,
    'seal.test.js': `const assert = require('node:assert');
const { test } = require('node:test');
const { seal } = require('./seal');

test('hides the text', () => assert.match(seal('secret', 'password'), /^[0-9a-f]{12}$/));
`,
  },
  'status-page': {
    '.nvmrc': '20\n',
    'package.json': manifest('status-page', { test: 'echo "Error: no test specified" && exit 1' }),
    'index.js': "exports.banner = (up) => (up ? 'All systems go' : 'We are on it');\n",
  },
  search: {
    '.nvmrc': '24\n',
    'package.json': manifest('search', {}),
  },
};

export const DEMO = 'demo';

export function demoMigration(dir: string): LoadedMigration {
  return {
    migration: { ...nodeUpgrade({ to: 24 }), name: DEMO, merge: { auto: true } },
    record: { name: DEMO, source: { demo: true }, hash: DEMO },
    skills: [],
    dir,
  };
}
