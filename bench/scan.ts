import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import type { ScanReport } from '../src/scan/report.ts';
import { beside, timed } from './contenders.ts';

/** Each is outdated, with a use that holds on its old version. The first two break, and the second names no package. */
const PACKAGES: Record<string, [version: string, use: string]> = {
  uuid: ['3.4.0', "require('uuid/v4')().length === 36"],
  mime: ['1.6.0', "it.lookup?.('a.txt') === 'text/plain'"],
  'is-number': ['6.0.0', 'it(1)'],
  minimist: ['1.2.5', "it(['-a']).a"],
  'left-pad': ['1.1.0', "it('a', 2) === ' a'"],
  ms: ['2.0.0', "it('1s') === 1000"],
  lodash: ['4.17.15', 'it.sum([1, 2]) === 3'],
  semver: ['6.3.0', "it.gt('2.0.0', '1.0.0')"],
  dayjs: ['1.10.0', "it('2020-01-02').date() === 2"],
  'fast-deep-equal': ['2.0.1', 'it([1], [1])'],
  'kind-of': ['5.1.0', "it([]) === 'array'"],
  'is-odd': ['2.0.0', 'it(3)'],
  bytes: ['3.0.0', "it('1kb') === 1024"],
  inherits: ['2.0.3', "typeof it === 'function'"],
  once: ['1.3.3', 'it(() => 1)() === 1'],
  extend: ['2.0.2', 'it({}, { a: 1 }).a === 1'],
  deepmerge: ['3.3.0', 'it({ a: 1 }, { b: 2 }).b === 2'],
  pluralize: ['7.0.0', "it('box') === 'boxes'"],
  json5: ['1.0.2', "it.parse('{a:1}').a === 1"],
  'is-glob': ['3.1.0', "it('*.js')"],
};
const CULPRITS = ['mime', 'uuid'];

interface Contest {
  seconds: number;
  testRuns: number;
}

async function writeProject(dir: string): Promise<void> {
  const entries = Object.entries(PACKAGES).sort(([a], [b]) => a.localeCompare(b));
  const dependencies = Object.fromEntries(entries.map(([name, [version]]) => [name, version]));
  const files = {
    'package.json': JSON.stringify({ name: 'app', scripts: { test: 'node --test' }, dependencies }, null, 2),
    '.gitignore': 'node_modules\n',
    'index.js': `module.exports = [\n${entries.map(([name, [, use]]) => `(it = require('${name}')) => ${use},\n`).join('')}];\n`,
    'index.test.js': `const { test } = require('node:test'), assert = require('node:assert');
for (const [index, use] of require('./index').entries()) test('feature ' + index, () => assert.equal(Boolean(use()), true));\n`,
  };
  await mkdir(dir, { recursive: true });
  for (const [file, text] of Object.entries(files)) await writeFile(join(dir, file), text);
  const commit =
    'git init -q -b main && git add -A && git -c user.name=Owner -c user.email=owner@example.com commit -qm Start';
  await execa('sh', ['-c', `npm install --silent --no-audit && ${commit}`], { cwd: dir });
}

/** Each warms its caches once. Then they run in the order ABBA. */
export async function scanAgainstDoctor(dir: string): Promise<{ drover: Contest; doctor: Contest }> {
  const project = join(dir, 'project');
  await writeProject(project);
  await execa('npm', ['install', '--silent', '--no-audit', '--prefix', dir, 'npm-check-updates@18']);
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(?!config_registry)/.test(name));
  const env = { ...Object.fromEntries(inherited), npm_config_audit: 'false', npm_config_fund: 'false' };
  const options = { env, extendEnv: false, reject: false };

  async function drover(): Promise<Contest> {
    const run = execa(
      process.execPath,
      [beside('../dist/cli.js'), 'scan', project, '--json', '--skip-last-good'],
      options,
    );
    const seconds = await timed(run);
    const { reports, test_runs }: ScanReport = JSON.parse((await run).stdout);
    const blamed = reports.filter(({ is_breaking }) => is_breaking).map(({ dependency_name }) => dependency_name);
    if (reports.length !== 20 || `${blamed.sort()}` !== `${CULPRITS}`)
      throw new Error(`Of ${reports.length}, Drover blames ${blamed}.`);
    return { seconds, testRuns: test_runs };
  }

  async function doctor(): Promise<Contest> {
    const cwd = await mkdtemp(join(dir, 'doctor-'));
    await execa`git clone --quiet ${project} ${cwd}`;
    const run = execa(join(dir, 'node_modules/.bin/ncu'), ['--doctor', '--upgrade'], { ...options, cwd, all: true });
    const seconds = await timed(run);
    const { all = '' } = await run;
    const blamed = [...all.matchAll(/✗\S* (\S+)/g)].map(([, name]) => name);
    if (`${blamed.sort()}` !== `${CULPRITS}`) throw new Error(`ncu blames ${blamed}.\n${all}`);
    return { seconds, testRuns: all.match(/npm run test/g)?.length ?? 0 };
  }

  await drover();
  await doctor();
  const [a, b, c, d] = [await doctor(), await drover(), await drover(), await doctor()];
  const mean = (one: Contest, other: Contest): Contest => ({
    seconds: (one.seconds + other.seconds) / 2,
    testRuns: Math.max(one.testRuns, other.testRuns),
  });
  return { drover: mean(b, c), doctor: mean(a, d) };
}
