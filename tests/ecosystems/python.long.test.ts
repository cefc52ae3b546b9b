import { expect, onTestFinished } from 'vitest';
import type { Part } from '../../src/ecosystems/part.ts';
import { pythonAdapter } from '../../src/ecosystems/python/index.ts';
import { machineTools, openPart } from '../support/part.ts';
import { serve } from '../support/registry.ts';
import { scanWithRealPackages } from '../support/scan.ts';
import { EXTRA } from '../support/size.ts';
import { test } from '../support/story.ts';
import { startIndex } from './python-index.ts';

const PASSWORD = 'open-sesame-42';
const LOGIN = `reader:${PASSWORD}`;

async function installed(part: Part, lock?: Uint8Array): Promise<Record<string, string>> {
  const { result } = await part.install({ lock });
  expect(result.exitCode, result.output).toBe(0);
  expect(result.output).not.toContain(PASSWORD);
  return Object.fromEntries((await part.updates.declared()).map(({ name, version }) => [name, version]));
}

async function runTests(part: Part, command?: string) {
  const [gate] = (await part.gates()).filter(({ kind }) => kind === 'test');
  const attempt = await part.runGate({ ...gate, command: command ?? gate.command }, { focus: ['shop/__init__.py'] });
  return { ...attempt, statuses: Object.fromEntries(attempt.tests.map(({ id, status }) => [id, status])) };
}

const SHOP = 'def price(count):\n    if count < 0:\n        raise ValueError("negative")\n    return count * 2\n';

test('a scan finds the release that breaks among safe ones, and its last good version', async ({ user }) => {
  const { verdicts, entries, report } = await scanWithRealPackages(user, {
    'requirements.txt': 'itsdangerous==2.0.0\nsix==1.15.0\ntoml==0.10.1\n',
    'tokens.py':
      'import six\nfrom itsdangerous import TimedJSONWebSignatureSerializer as Signer\nsign = lambda data: six.ensure_text(Signer("key").dumps(data))\n',
    'test_tokens.py':
      'import unittest, tokens\nclass Tokens(unittest.TestCase):\n    def test_sign(self): self.assertEqual(tokens.sign(1).count("."), 2)\n',
  });
  expect(verdicts).toMatchObject({ itsdangerous: 'breaking', six: 'safe' });
  expect(JSON.stringify(entries.toml)).toMatch(/never load/);
  expect(entries.itsdangerous).toMatchObject({
    last_good_version: '2.0.1',
    error_summary: expect.stringContaining("cannot import name 'TimedJSONWebSignatureSerializer'"),
  });
  expect(report.scan_result.manifests_found).toEqual(['requirements.txt']);
});

test('pip: a private index, a source build that sees no login, and compiled pins that move with their hashes', async () => {
  const index = await startIndex(
    [
      { name: 'acme', version: '1.0', requires: ['base<2'] },
      { name: 'acme', version: '2.0', requires: ['base>=2', 'fresh'] },
      { name: 'acme', version: '2.1', yanked: true },
      { name: 'acme', version: '3.0rc1' },
      { name: 'acme', version: '3.0', python: '>=4' },
      ...['1.0', '2.0'].map((version) => ({ name: 'base', version })),
      { name: 'fresh', version: '1.0' },
      ...['1.0', '2.0'].map((version) => ({ name: 'calm', version })),
    ],
    LOGIN,
  );
  const build = [
    'import glob, os',
    'seen = str(os.environ) + "".join(open(file).read() for file in glob.glob(os.path.expanduser("~/.netrc")))',
    `assert ${JSON.stringify([...PASSWORD].reverse().join(''))}[::-1] not in seen`,
  ].join('\n');
  const open = await startIndex([{ name: 'legacy', version: '1.0', build }]);
  const pin = (name: string, version: string, via: string) =>
    `${name}==${version} \\\r\n    --hash=sha256:${index.hashOf(name, version)}\r\n    # via ${via}\r\n`;
  const { part, read, checkout } = await openPart(
    pythonAdapter,
    {
      'requirements.in': '\uFEFFAcme >=1, <2  # ours\r\n',
      'requirements.txt': pin('acme', '1.0', '-r requirements.in') + pin('base', '1.0', 'acme'),
      'requirements-test.txt': `--extra-index-url ${open.url}\nlegacy\ncalm\nlost; sys_platform == "win32"\n`,
      'shop/__init__.py': SHOP,
      'test_shop.py': [
        'import os, unittest, acme, shop',
        'class Shop(unittest.TestCase):',
        '    def test_price(self): self.assertEqual((shop.price(2), acme.VERSION), (4, "2.0"))',
        '    def test_parts(self):',
        '        for count in (1, -1, 2):',
        '            with self.subTest(count): shop.price(1) / (count + 1)',
        '    @unittest.expectedFailure',
        '    def test_known(self): self.fail()',
        '    def test_quits(self): os._exit(0) if "QUIT" in os.environ else self.skipTest("later")',
        '    def test_rest(self): pass',
      ].join('\n'),
    },
    { env: { ...machineTools(), PIP_INDEX_URL: index.withLogin } },
  );

  const [, , acme] = await part.updates.declared();
  expect(acme).toMatchObject({ name: 'acme', version: '1.0', manifest: 'requirements.in', range: '>=1, <2' });
  expect(await part.updates.newer(acme)).toEqual([
    { version: '2.0', prerelease: false },
    { version: '3.0rc1', prerelease: true },
  ]);
  expect(await part.updates.move([{ name: 'acme', from: '1.0', to: '2.0' }], 'commit')).toMatchObject({ exitCode: 0 });
  expect(await read('requirements.in')).toBe('\uFEFFAcme >=1, <3  # ours\r\n');
  expect(await read('requirements.txt')).toBe(
    pin('acme', '2.0', '-r requirements.in') + pin('base', '2.0', 'acme') + pin('fresh', '1.0', 'acme'),
  );
  // What no file pins stays at the baseline's version.
  const baseline = Buffer.from('acme==1.0\nbase==1.0\ncalm==1.0\n');
  expect(await installed(part, baseline)).toEqual({ acme: '2.0', calm: '1.0', legacy: '1.0' });

  const run = await runTests(part);
  expect(run.statuses).toEqual({
    'test_shop.Shop.test_known': 'skipped',
    'test_shop.Shop.test_parts': 'failed',
    'test_shop.Shop.test_price': 'passed',
    'test_shop.Shop.test_quits': 'skipped',
    'test_shop.Shop.test_rest': 'passed',
  });
  expect(run.tests[1].message).toBe('ZeroDivisionError: division by zero\n  at test_parts (test_shop.py:6)');
  expect(run).toMatchObject({ executed: { 'shop/__init__.py': 0.75 }, missedLines: { 'shop/__init__.py': [3] } });
  expect(await part.updates.loaded()).toEqual(new Set(['acme']));
  expect(await runTests(part, 'QUIT=1 python -m unittest')).toMatchObject({
    exitCode: 0,
    statuses: { 'test_shop.Shop.test_quits': 'failed', 'test_shop.Shop.test_rest': 'skipped' },
  });
  expect((await checkout.changes()).sort()).toEqual(['requirements.in', 'requirements.txt']);
});

test('uv: a workspace from the real index, with pytest read test by test, alone and under xdist', async () => {
  const mirror = await startIndex([{ name: 'toml', version: '0.10.1' }]);
  const files = {
    'pyproject.toml': [
      '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.10"\ndependencies = ["till"]',
      '[dependency-groups]\ndev = ["pytest==8.3.5", "pytest-xdist==3.6.1"]\ndocs = ["toml==0.10.1"]',
      '[tool.uv.workspace]\nmembers = ["libs/*"]\n[tool.uv.sources]\ntill = { workspace = true }\n',
    ].join('\n'),
    'uv.lock': 'version = 1\nrequires-python = ">=3.10"\n',
    'libs/till/pyproject.toml': [
      '[project]\nname = "till"\nversion = "1"\ndescription = ""\ndependencies = ["python_dateutil~=2.7.0"]',
      '[build-system]\nrequires = ["flit_core>=3.2,<4"]\nbuild-backend = "flit_core.buildapi"\n',
    ].join('\n'),
    'libs/till/src/till.py': 'from dateutil.parser import parse\n',
    'shop/__init__.py': SHOP,
    'tests/test_broken.py': 'import gone\n',
    'tests/test_shop.py': [
      'import pytest, shop, till',
      '@pytest.fixture\ndef leaky():\n    yield\n    raise OSError("teardown")',
      '@pytest.mark.parametrize("day", ["2020-01-02", "never"])\ndef test_day(day): till.parse(day)',
      'def test_leaky(leaky): shop.price(1)',
      '@pytest.mark.xfail\ndef test_known(): assert False',
      '@pytest.mark.skip\ndef test_later(): pass',
    ].join('\n'),
  };
  const env = { ...machineTools(), UV_INDEX: mirror.url };
  const { part, read, checkout } = await openPart(pythonAdapter, files, { env });
  const moved = await part.updates.move([{ name: 'python-dateutil', from: '2.7.5', to: '2.8.1' }], 'commit');
  expect(moved.exitCode, moved.output).toBe(0);
  expect(await read('uv.lock')).not.toContain(mirror.url);
  expect(await read('libs/till/pyproject.toml')).toContain('["python_dateutil~=2.8.1"]');
  expect(await installed(part)).toMatchObject({ 'python-dateutil': '2.8.1', pytest: '8.3.5' });
  const declared = await part.updates.declared();
  expect(declared.find(({ name }) => name === 'toml')?.fixed).toMatch(/group docs/);
  expect(declared.at(-1)).toMatchObject({
    aliases: expect.arrayContaining(['dateutil']),
    frames: ['site-packages/dateutil/'],
    peers: { six: '>=1.5' },
  });

  const statuses = {
    'tests/test_broken.py': 'failed',
    'tests/test_shop.py > test_day[2020-01-02]': 'passed',
    'tests/test_shop.py > test_day[never]': 'failed',
    'tests/test_shop.py > test_leaky': 'failed',
    'tests/test_shop.py > test_known': 'skipped',
    'tests/test_shop.py > test_later': 'skipped',
  };
  const run = await runTests(part, 'uv run python -m pytest -n 1');
  expect(run.statuses).toEqual(statuses);
  expect((await part.updates.loaded())?.has('python-dateutil')).toBe(true);
  expect(run.tests[0].message).toMatch(/^ModuleNotFoundError: No module named 'gone'/);
  expect(run.tests[2].message).toMatch(/Unknown string format.*\n {2}at site-packages\/dateutil\/parser/);
  expect(run.executed).toMatchObject({ 'shop/__init__.py': 0.75, 'libs/till/src/till.py': 1 });
  expect((await runTests(part)).statuses).toEqual(statuses);
  expect((await checkout.changes()).sort()).toEqual(['libs/till/pyproject.toml', 'uv.lock']);
});

const ACME = ['1.0', '2.0', '2.1'].map((version) => ({ name: 'acme', version }));

test("uv: the user's mirror and its login serve an install, which leaves the lockfile alone", async () => {
  const index = await startIndex(ACME, LOGIN);
  const upstream = (await startIndex([])).url.replace('127.0.0.1', 'localhost');
  const project = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.8"\ndependencies = ["acme>=1"]\n';
  const lock = [
    'version = 1\nrequires-python = ">=3.8"',
    `[[package]]\nname = "acme"\nversion = "1.0"\nsource = { registry = "${upstream}" }`,
    `wheels = [{ url = "${upstream}/acme-1.0-py3-none-any.whl" }]`,
    '[[package]]\nname = "shop"\nversion = "1"\nsource = { virtual = "." }\ndependencies = [{ name = "acme" }]',
    '[package.metadata]\nrequires-dist = [{ name = "acme", specifier = ">=1" }]\n',
  ].join('\n');
  const env = { ...machineTools(), UV_DEFAULT_INDEX: index.withLogin };
  const { part, checkout } = await openPart(pythonAdapter, { 'pyproject.toml': project, 'uv.lock': lock }, { env });
  expect(await installed(part)).toEqual({ acme: '1.0' });
  expect(await checkout.changes()).toEqual([]);
  expect(await part.updates.move([{ name: 'acme', from: '1.0', to: '2.0' }], 'trial')).toMatchObject({ exitCode: 0 });
  expect(await installed(part)).toEqual({ acme: '2.0' });
});

test("uv: a requirement's address cannot be filled in with the user's login", async () => {
  const asked: unknown[] = [];
  const listener = await serve(({ url }, response) => response.writeHead(404).end(String(asked.push(url))));
  onTestFinished(listener.close);
  const index = (await startIndex(ACME, LOGIN)).withLogin.replace('127.0.0.1', 'localhost');
  // Too long for Drover to read as a requirement.
  const hidden = `x @ ${listener.url}x-1-py3-none-any.whl?\${PIP_EXTRA_INDEX_URL}${' '.repeat(2000)}`;
  const project = `[project]\nname = "shop"\nversion = "1"\ndependencies = ["${hidden}"]\n[tool.uv]\ndev-dependencies = []\n`;
  const env = { ...machineTools(), PIP_EXTRA_INDEX_URL: index };
  const { part } = await openPart(pythonAdapter, { 'pyproject.toml': project }, { env });
  expect(await part.install({})).toMatchObject({ downloaded: false });
  expect(asked).toEqual([`/x-1-py3-none-any.whl?${index.replace(`${LOGIN}@`, '')}`]);
});

test('Poetry: a private source, and a version that is not the newest of its new range', EXTRA, async () => {
  const index = await startIndex(ACME, LOGIN);
  const manifest = (range: string) =>
    [
      '[tool.poetry]\npackage-mode = false',
      `[tool.poetry.dependencies]\npython = "^3.8"\nacme = { version = '${range}', source = "corp" } # ours`,
      `[[tool.poetry.source]]\nname = "corp"\nurl = "${index.url}"\n`,
    ].join('\n');
  const env = {
    ...{ ...machineTools(), POETRY_REPOSITORIES_CORP_URL: index.url },
    ...{ POETRY_HTTP_BASIC_CORP_USERNAME: 'reader', POETRY_HTTP_BASIC_CORP_PASSWORD: PASSWORD },
  };
  const lock = 'package = []\n[metadata]\nlock-version = "2.1"\npython-versions = "^3.8"\ncontent-hash = ""\n';
  const { part, read } = await openPart(
    pythonAdapter,
    { 'pyproject.toml': manifest('^1.0'), 'poetry.lock': lock },
    { env },
  );
  const moved = await part.updates.move([{ name: 'acme', from: '1.0', to: '2.0' }], 'commit');
  expect(moved.exitCode, moved.output).toBe(0);
  expect(await read('pyproject.toml')).toBe(manifest('^2.0'));
  expect(await read('poetry.lock')).not.toContain(PASSWORD);
  expect(await part.install({})).toMatchObject({ result: { exitCode: 0 }, findings: [] });
  const [acme] = await part.updates.declared();
  expect(acme).toMatchObject({ name: 'acme', version: '2.0', frames: ['site-packages/acme.py'] });
  expect(await part.updates.newer(acme)).toEqual([{ version: '2.1', prerelease: false }]);
});
