import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { accessibilityFlaws, webStories } from './support/browser.ts';
import { isJudge, verdict } from './support/fleet.ts';
import { extraction, openFeature, shop } from './support/monolith.ts';
import { serve as listen, startRegistry } from './support/registry.ts';
import { serve } from './support/serve.ts';
import { EXTRA } from './support/size.ts';
import { like } from './support/story.ts';

const test = webStories();

const ONE_FILE = {
  CODEOWNERS: '/src/ @acme/web\n',
  'src/round.js': 'export const round = (value) => Math.round(value * 100) / 100;\n',
  'src/main.js': "import { round } from './round.js';\nexport const price = (net) => round(net * 1.2);\n",
  'test.js': `import assert from 'node:assert'; import test from 'node:test'; import { price } from './src/main.js';
    test('adds tax', () => assert.equal(price(10.01), 12.01));`,
};
const TWO_FILES = {
  ...ONE_FILE,
  'src/tax.js': "import { round } from './round.js';\nexport const taxed = (net) => round(net * 1.2);\n",
  'src/main.js': "import { taxed } from './tax.js';\nexport const price = (net) => taxed(net);\n",
};

const run = (user, ...flags) => user.drover('run', 'm.ts', 'shop', ...flags);
const story = async (repo) => (await repo.subjects()).reverse().slice(1);
const rowLike = async (user, pattern) =>
  (await user.rows()).findLast(({ branch, reason }) => pattern.test(`${branch} ${reason?.code}`));

async function hearing(user) {
  const news = [];
  const server = await listen(async (request, response) => {
    news.push(...JSON.parse(await text(request)).news);
    response.end();
  });
  onTestFinished(server.close);
  user.env.DROVER_WEBHOOK_URL = server.url;
  return news;
}

/** One that has OpenFeature. */
async function registryFor(user) {
  const releases = ['core', 'web-sdk'].map((name) => {
    const own = Object.entries(openFeature()).filter(([path]) => path.startsWith(`vendor/${name}/`));
    const files = Object.fromEntries(own.map(([path, content]) => [path.slice(`vendor/${name}/`.length), content]));
    return { files, name: `@openfeature/${name}`, version: JSON.parse(String(files['package.json'])).version };
  });
  const registry = await startRegistry(releases);
  onTestFinished(registry.close);
  user.env.npm_config_registry = registry.url;
  return registry;
}
const WITH_NPM = "gates: { test: 'node test.js', boot: false }";
const locked = (name, more = {}) => ({
  'package-lock.json': { name, lockfileVersion: 3, requires: true, packages: { '': { name, ...more } } },
});

test('files move in the order of their imports, through every step, and their owner hears of each', async ({
  user,
}) => {
  const repo = await user.repo('shop', shop(TWO_FILES));
  const news = await hearing(user);
  await user.write({ 'm.ts': extraction('', 'steps: [50, 100]') });
  const { stdout, exitCode } = await run(user);
  const cycleOf = (file) =>
    ['Extract', 'Raise the flag of', 'Raise the flag of', 'Clean up'].map((verb) => `${verb} src/${file}`);
  expect(await story(repo)).toEqual([
    'Prepare to move files into packages',
    ...cycleOf('round.js'),
    ...cycleOf('tax.js'),
  ]);
  expect([exitCode, stdout]).toEqual([0, like(/\(100%\) needed no person.\nshop: 2 files moved, 0 on the way/)]);
  expect(await repo.git('ls-files', 'src', 'packages')).toBe(
    [
      'packages/modules/package.json',
      'packages/modules/round.js',
      'packages/modules/tax.js',
      'src/extraction-flags.js',
      'src/main.js',
    ].join('\n'),
  );
  expect(await repo.read('packages/modules/tax.js')).toBe(TWO_FILES['src/tax.js']);
  const told = news.filter(({ target, owners }) => /round/.test(target) && owners.includes('@acme/web'));
  expect(told.map(({ text }) => text).sort()).toEqual([
    like(/^100% of users/),
    like(/^50% of users/),
    like(/^It has soaked/),
    like(/^It is on/),
    like(/^It is on/),
  ]);

  const head = await repo.head();
  expect([(await run(user)).exitCode, await repo.head()]).toEqual([0, head]);
});

test('an anomaly turns the flag off by itself, even in a pause, and a retry starts from the first step', async ({
  user,
}) => {
  const repo = await user.repo('shop', shop(ONE_FILE));
  let broken = true;
  const probe = await listen(async (_, response) => {
    const isOn = /, 50\)/.test(await repo.read('src/round/flag.js').catch(() => ''));
    if (broken && isOn) await user.drover('pause');
    response.writeHead(broken && isOn ? 500 : 200).end();
  });
  onTestFinished(probe.close);
  await user.write({ 'm.ts': extraction('', `steps: [50, 100], probes: [{ http: '${probe.url}' }]`) });
  expect((await run(user)).exitCode).toBe(1);
  const row = await rowLike(user, /flag-turned-off/);
  expect(row.reason.message).toMatch(/^A probe fails with the flag at 50%.*500.*Its flag is off again/);
  expect([(await story(repo)).at(-1), await repo.read('src/round/flag.js')]).toEqual([
    'Turn off the flag of src/round.js',
    like(/, 0\);/),
  ]);

  broken = false;
  await user.drover('resume');
  await user.drover('retry', String(row.id));
  expect((await run(user)).exitCode).toBe(0);
  expect((await story(repo)).slice(-3)).toEqual([
    'Raise the flag of src/round.js',
    'Raise the flag of src/round.js',
    'Clean up src/round.js',
  ]);
});

test('a no to a rise stops its release, and so do implementations that differ under a flag service', async ({
  user,
}) => {
  const repo = await user.repo('shop', shop(ONE_FILE));
  const held = `stages: [...recipe.stages, { name: 'hold', picks: { status: 'queued', kind: 'raise' }, writes: [], run: () => ({ type: 'review', question: { code: 'held', message: 'Now?' }, cells: {} }) }]`;
  await user.write({
    'm.ts': extraction()
      .replace('export default {', 'const recipe = {')
      .concat(`\nexport default { ...recipe, ${held} };`),
  });
  expect((await run(user)).stdout).toContain('1 waiting for a person');
  await user.drover('skip', String((await rowLike(user, /held/)).id));
  expect((await run(user)).exitCode).toBe(1);

  await repo.commit({ 'src/round/legacy.js': 'export const round = (value) => Number(value.toFixed(2));\n' });
  await user.write({ 'm.ts': extraction('', "setFlag: (flag, percent) => appendFileSync('flags', percent + ' ')") });
  await user.drover('retry', String((await rowLike(user, /flag-declined/)).id));
  expect((await run(user)).stdout).toContain('review  implementations-differ');
  await expect(readFile(join(user.dir, 'flags'))).rejects.toThrow('ENOENT');
});

test('code that fails only with its flag on never merges', async ({ user }) => {
  const placed =
    "export const round = (value) => (new Error().stack.includes('/packages/') ? 0 : Math.round(value * 100) / 100);\n";
  const repo = await user.repo('shop', shop({ ...ONE_FILE, 'src/round.js': placed }));
  await user.write({ 'm.ts': extraction() });
  expect((await run(user)).exitCode).toBe(1);
  expect((await rowLike(user, /rehearsal-failed/)).reason.message).toMatch(/regress with the flag on/);
  expect(await story(repo)).toEqual(['Prepare to move files into packages']);
});

test('open rows merge without a conflict, and the page shows what blocks the rest', EXTRA, async ({ user, page }) => {
  const leaves = ['a', 'b', 'y'];
  const repo = await user.repo(
    'shop',
    shop({
      ...ONE_FILE,
      ...Object.fromEntries(leaves.map((name) => [`src/${name}.js`, `export const ${name} = () => 1;\n`])),
      'src/lost.js': "import '<img src=x>';\n",
      'src/all.js': [...leaves, 'lost'].map((name) => `import './${name}.js';\n`).join(''),
      'src/extraction-flags.js': 'export const isOn = (flag, percent) => percent === 100;\n',
      'packages/modules/m.js': '',
      'packages/modules/package.json': `${JSON.stringify({ name: '@shop/modules', type: 'module', exports: { './m': './m.js', './package.json': './package.json' } }, null, 2)}\n`,
    }),
  );
  const news = await hearing(user);
  await user.write({ 'm.ts': extraction("parallel: 4, exclude: ['round.js']").replace('auto: true', 'auto: false') });
  const { stdout } = await run(user);
  // `b` would be declared at the same place as `a`, so it waits.
  const branches = (await repo.git('branch', '--list', '--format=%(refname:short)', 'drover/*--*')).split('\n');
  expect(branches).toEqual([like(/extract-src.a-/), like(/extract-src.y-/)]);
  for (const branch of branches) await repo.git('merge', '--no-edit', branch);
  expect(stdout).toMatch(
    /The free rows are running out.*src\/lost.js imports <img src=x>, which leads nowhere +@acme\/web/s,
  );
  expect(news).toContainEqual(
    expect.objectContaining({ kind: 'supply', owners: ['@acme/web'], text: like(/src\/lost.js/) }),
  );

  const server = await serve(user);
  await page.goto(server.link);
  const card = page.getByRole('region', { name: 'Plan for shop' });
  await card.getByText('src/lost.js imports <img src=x>, which leads nowhere').waitFor();
  expect(await card.innerText()).toContain('Layer 0: 1 to come, 3 waiting for a person');
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    expect(await accessibilityFlaws(page)).toEqual([]);
  }
  const cells = (await server.get('/api/rows?status=blocked')).rows[0];
  expect(cells).toMatchObject({ owners: ['@acme/web'], cells: { complexity: 1, files: like(/^src\//) } });
  expect((await user.drover('set', String(cells.id), 'plan:files=["x"]')).exitCode).toBe(2);
});

test(
  'a model converts and writes tests, may not mend a bug, and is not paid again for a new base',
  EXTRA,
  async ({ user }) => {
    const repo = await user.repo('shop', shop({ ...ONE_FILE, '.nvmrc': '24\n' }));
    const typed = (body) => `export const round = (value: number): number => ${body};\n`;
    const write = (path, content) => ({
      calls: [{ name: 'edit', input: { path: `packages/modules/${path}`, new: content } }],
    });
    const models = await user.models((request) => {
      if (isJudge(request)) return verdict('pass');
      const converts = request.prompt.includes('need their types');
      if (request.turn > 0) return { text: converts ? 'Done.\nNOTICED: round.ts rounds 1.005 down.' : 'Done.' };
      if (!converts) {
        const body = "test('rounds', () => assert.equal(round(1.234), 1.23));";
        return write(
          'round.test.ts',
          `import assert from 'node:assert';\nimport test from 'node:test';\nimport { round } from './round.ts';\n${body}\n`,
        );
      }
      const wasRefused = request.prompt.includes('is not the old program');
      return write(
        'round.ts',
        typed(wasRefused ? 'Math.round(value * 100) / 100' : 'Math.round(value * 100 + 1e-9) / 100'),
      );
    });
    // Node's own parser stands for the linter and the compiler, which would take long to install.
    await user.write({
      'm.ts': extraction("commands: { types: 'node', lint: 'node' }").replace('auto: true', 'auto: false'),
    });
    await run(user, '--agent', 'anthropic/claude-haiku-4-5');
    await user.drover('approve', '1');
    expect((await run(user, '--agent', 'anthropic/claude-haiku-4-5')).stdout).toContain('auto-merge-off');
    const { id } = await rowLike(user, /auto-merge-off/);
    expect((await user.drover('show', String(id))).stdout).toMatch(
      /rounds 1.005 down.*with its types erased it is the old program.*agree on 200 generated calls/s,
    );

    const paid = models.requests.length;
    await repo.commit({ 'README.md': 'Shop\n' });
    await run(user, '--agent', 'anthropic/claude-haiku-4-5', '--auto-merge');
    expect([models.requests.length, (await story(repo)).at(-1)]).toEqual([paid, 'Clean up src/round.js']);
    expect(await repo.read('packages/modules/round.ts')).toBe(typed('Math.round(value * 100) / 100'));
    expect(await repo.read('packages/modules/round.test.ts')).toContain("test('rounds'");
  },
);

test('with real npm, a batch moves into a workspace under a flag service', EXTRA, async ({ user }) => {
  await registryFor(user);
  const files = {
    ...ONE_FILE,
    'src/half.js': 'export const half = (n) => n / 2;\n',
    'src/more.js': "import './half.js';\n",
  };
  const repo = await user.repo('shop', shop({ ...files, ...locked('shop') }));
  await user.write({
    'm.ts': extraction(
      'batch: 5',
      "steps: [10, 100], setFlag: (flag, percent) => appendFileSync('flags', percent + ' ')",
      WITH_NPM,
    ),
  });
  expect((await run(user)).exitCode).toBe(0);
  expect((await story(repo)).slice(1)).toEqual(['Extract src/half.js and 1 more', 'Clean up src/half.js and 1 more']);
  expect(await readFile(join(user.dir, 'flags'), 'utf8')).toBe('10 100 ');
  expect(JSON.parse(await repo.read('package-lock.json')).packages['node_modules/@shop/modules']).toMatchObject({
    link: true,
  });
});

test('a package in another repository lands first, and the monolith waits for its release', EXTRA, async ({ user }) => {
  const registry = await registryFor(user);
  const repo = await user.repo('shop', shop({ ...ONE_FILE, ...locked('shop') }));
  const core = await user.repo('core', {
    'package.json': { name: '@acme/core', version: '1.0.0', type: 'module', exports: './index.js' },
    'index.js': 'export const one = () => 1;\n',
    'test.js': "import test from 'node:test'; import { one } from './index.js'; test('runs', () => one());",
  });
  await user.write({
    'm.ts': extraction("packages: [{ name: '@acme/core', repository: 'core' }]", 'setFlag() {}', WITH_NPM),
  });
  const { stdout } = await run(user);
  expect([await story(core), stdout]).toEqual([['Add src/round.js'], like(/does not have @acme\/core@1.0.1 yet/)]);

  const files = Object.fromEntries(
    await Promise.all(['package.json', 'index.js', 'round.js'].map(async (path) => [path, await core.read(path)])),
  );
  await registry.publish({ files, name: '@acme/core', version: '1.0.1' });
  expect((await run(user)).stdout).toContain('1 file moved');
  expect([(await story(repo)).slice(1), await repo.read('src/main.js')]).toEqual([
    ['Extract src/round.js', 'Clean up src/round.js'],
    like(/'@acme\/core\/round'/),
  ]);
});
