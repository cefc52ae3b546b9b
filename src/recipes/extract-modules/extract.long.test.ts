import { describe, expect, test } from 'vitest';
import { workshop } from '../../../tests/support/extraction.ts';
import { typeChecks } from './agent-steps.ts';

const A = ['src/a.js'];
/** Tells which implementation ran. */
const WHERE = "new Error().stack.includes('/packages/') ? 'new' : 'old'";
const printing = (names, from = './a.js') =>
  `import ${names} from '${from}';\nconsole.log(${names.replace(/[{}]/g, '')});\n`;

describe('the switch', () => {
  test('follows its file, yields to an OpenFeature provider, and goes with the clean-up', async () => {
    const main = "import where, { MAX } from './a.js';\nconsole.log(where(), MAX);\n";
    const shop = await workshop({
      'src/a.js': `export default () => ${WHERE};\nexport const MAX = 5;\n`,
      'src/main.js': main,
    });
    await shop.extract(A);
    expect([await shop.output(), shop.read('src/main.js'), shop.codes()]).toEqual([
      'old 5',
      main,
      ['both-evaluated', 'same-program'],
    ]);
    await shop.write({
      'provided.js': `import { OpenFeature, InMemoryProvider } from '@openfeature/web-sdk';
        const test = { variants: { on: true }, defaultVariant: 'on', disabled: false };
        await OpenFeature.setProviderAndWait(new InMemoryProvider({ test }));
        await import('./src/main.js');`,
    });
    expect(await shop.output('provided.js')).toBe('new 5');
    await shop.setFlag(A, 100);
    expect(await shop.output()).toBe('new 5');

    await shop.cleanUp(A);
    expect(shop.read('src/main.js')).toBe(main.replace('./a.js', '@shop/modules/a'));
    expect([await shop.output(), shop.has('src/a.js'), shop.has('src/a/flag.js')]).toEqual(['new 5', false, false]);
  });

  test('gives a share of users the new side, and each user the same side every time', async () => {
    const shop = await workshop({
      'src/a.js': 'export const a = () => 1;',
      'src/main.js': `import './a.js'; import { OpenFeature } from '@openfeature/web-sdk'; import { isOn } from './extraction-flags.js';
        let [ten, lost] = [0, 0];
        for (let user = 0; user < 2000; user++) {
          await OpenFeature.setContext({ targetingKey: 'user-' + user });
          ten += isOn('flag', 10);
          lost += isOn('flag', 10) && !isOn('flag', 50);
        }
        console.log(Math.round(ten / 100), lost);`,
    });
    expect(await shop.output()).toBe('2 0');
  });

  test('of CommonJS is a folder that loads only the chosen side, effects and later exports included', async () => {
    const shop = await workshop(
      {
        'src/a.js': `console.log('loaded', ${WHERE})\r\nexports.count = 0\r\nexports.bump = () => exports.count++\r\n`,
        'src/main.js': "const a = require('./a')\na.bump()\nconsole.log(a.count)\n",
      },
      {},
    );
    await shop.extract(A);
    expect([shop.has('src/a.js'), await shop.output(), shop.codes()[0]]).toEqual([
      false,
      'loaded old\n1',
      'one-evaluated',
    ]);
    expect(shop.read('src/a/index.js')).toContain("require('./legacy')\r\n");
    await shop.setFlag(A, 100);
    expect(await shop.output()).toBe('loaded new\n1');
  });

  test.for([
    ['an importer spells the extension', 'src/a.js', { 'src/other.js': "require('./a.js')" }],
    ['a folder has its name', 'src/a.js', { 'src/a/index.js': "module.exports = 'wrong'" }],
    ['data has its name', 'src/a.js', { 'src/a.json': '"wrong"' }],
    ['it is an index', 'src/a/index.js', {}],
  ])('keeps a file at the path where %s', async ([, file, more]) => {
    const others = {
      'src/main.js': "console.log(require('./a')(), require('./b'), require('./c'))",
      'src/b.js': 'module.exports = 1',
      'src/c.js': 'module.exports = 2',
    };
    const shop = await workshop({ [file]: `module.exports = () => ${WHERE}`, ...others, ...more }, {});
    await shop.extract([file]);
    expect([shop.has(file), await shop.output()]).toEqual([true, 'old 1 2']);
    await shop.cleanUp([file]);
    expect([shop.has(file), await shop.output()]).toEqual([false, 'new 1 2']);
  });

  test('of a cycle has one flag, and its state is not split', async () => {
    const both = ['src/a.js', 'src/b.js'];
    const shop = await workshop({
      'src/a.js':
        "import { b } from './b.js'; let calls = 0; export const count = () => ++calls; export const a = () => b();",
      'src/b.js': `import { count } from './a.js'; export const b = () => count() + (${WHERE});`,
      'src/main.js': "import { b } from './b.js'; import { a, count } from './a.js'; console.log(a(), b(), count());",
    });
    await shop.extract(both);
    expect([await shop.output(), shop.codes()]).toEqual(['1old 2old 3', expect.arrayContaining(['module-state'])]);
    await shop.setFlag(both, 100, 0);
    expect([await shop.output(), shop.codes().join()]).toEqual(['1new 2new 3', expect.not.stringContaining('!')]);
  });

  test('of a cycle also chooses what one file passes on from another', async () => {
    const both = ['src/a.js', 'src/b.js'];
    const shop = await workshop({
      'src/a.js':
        "export { add } from './b.js'; import { size } from './b.js'; export const label = (x) => 'n' + x; export const show = () => label(size());",
      'src/b.js':
        "import { label } from './a.js'; const items = []; export const add = (x) => items.push(label(x)); export const size = () => items.length;",
      'src/main.js': "import { add, show } from './a.js'; add(1); console.log(show());",
    });
    await shop.extract(both);
    await shop.setFlag(both, 100);
    expect(await shop.output()).toBe('n1');
    await shop.cleanUp(both);
    expect(shop.codes().join()).not.toContain('!');
  });

  test('of TypeScript passes on every kind of export', async () => {
    const files = ['src/a.ts'];
    const shop = await workshop(
      {
        'tsconfig.json': {
          compilerOptions: {
            strict: true,
            noEmit: true,
            skipLibCheck: true,
            module: 'preserve',
            isolatedModules: true,
            types: [],
          },
          include: ['src'],
        },
        'src/types.ts': "import './main'; export interface Named { name: string }",
        'src/a.ts': `import { Named } from './types';
          export interface Shape { size: number }
          export enum Kind { Small, Large }
          export class Box<T extends Named, U = string> { private hidden = 1; constructor(public item: T, public tag?: U) {} }
          export type legacy = 1; export const legacy = () => 1;
          export function pick(a: string): string; export function pick(a: number): number; export function pick(a: unknown) { return a; }
          const remove = () => 2; export { remove as delete };
          export default class Store { open(): void {} }`,
        'src/main.ts': `import Store, { Box, Kind, type Shape, legacy, pick, delete as remove } from './a';
          const box: Box<{ name: string }> = new Box({ name: 'x' }), store: Store = new Store(), kind: Kind.Small = Kind.Small;
          const shape: Shape = { size: pick(legacy()) + remove() }, one: legacy = 1;`,
      },
      {},
    );
    await shop.extract(files);
    expect(shop.read('packages/modules/a.ts')).toContain("import { Named } from '../../src/types';");
    expect((await shop.shell('tsc')).all).toBe('');
    await shop.cleanUp(files);
    expect([(await shop.shell('tsc')).all, shop.codes().join()]).toEqual(['', expect.not.stringContaining('!')]);
  });
});

describe('what no flag can hold', () => {
  test.for([
    ['load-effect', "console.log('loaded'); export const a = 1;", 'loaded\n1'],
    ['reassigned-export', 'export let a = 0; const bump = () => a++; export default bump; a++;', '1'],
    ['location-dependent', 'export const a = import.meta.url.length > 0;', 'true'],
  ])('%s goes to a person, with one implementation', async ([code, text, output]) => {
    const shop = await workshop({ 'src/a.js': text, 'src/main.js': printing('{ a }') });
    await shop.extract(A);
    expect([shop.codes()[0], shop.has('src/a/flag.js'), await shop.output()]).toEqual([`${code}!`, false, output]);
    await shop.cleanUp(A);
    expect([shop.has('src/a.js'), await shop.output()]).toEqual([false, output]);
  });

  const COUNTER = 'let last = 0; export const next = () => ++last;';
  test.for([
    ['directly', COUNTER, 'export const a = next();'],
    ['through a function', COUNTER, 'const make = () => ({ id: next() }); export const a = make();'],
    ['in a callback', COUNTER, "export const a = ['x'].map((key) => key + next());"],
    ['as a decorator', COUNTER, '@next export class a {}'],
    [
      'in an instance',
      'class Ids { n = 0; take() { return ++this.n; } } export const next = new Ids();',
      'export const a = next.take();',
    ],
    [
      'in a closure',
      'const counter = () => { let n = 0; return () => ++n; }; export const next = counter();',
      'export const a = next();',
    ],
  ])('nor can a call at load that changes the state of another module %s', async ([, ids, use]) => {
    const shop = await workshop({
      'packages/modules/ids.js': ids,
      'src/a.js': `import { next } from '../packages/modules/ids.js'; ${use}`,
      'src/main.js': printing('{ a }'),
    });
    await shop.extract(A);
    expect(shop.codes()[0]).toBe('load-effect!');
  });

  test('nor an export that is assigned through a TypeScript wrapper', async () => {
    const shop = await workshop({
      'src/a.ts': 'export let n = 0; export function inc() { n!++; }',
      'src/main.ts': "import './a';",
    });
    await shop.extract(['src/a.ts']);
    expect(shop.codes()[0]).toBe('reassigned-export!');
  });
});

describe('the copy', () => {
  const FILES = {
    'src/a.js':
      "import { MAX, basename as name } from './index.js';\nimport pad from 'left-pad';\nimport './a.css';\nexport const a = () => pad(name('x'), MAX);\n",
    'src/a.css': 'a { color: red }',
    'src/index.js': "export * from './limits.js';\nexport { basename } from 'node:path';\nexport * from './view.js';\n",
    'src/limits.js':
      "import { view } from './view.js';\n/** At most. */\nexport const MAX = 5;\nexport const fits = () => view() < MAX;\n",
    'src/view.js': "import { deep } from './deep.js'; export const view = () => deep;",
    'src/deep.js': 'export const deep = [];',
    'src/main.js': "import { a } from './a.js';",
  };
  const MANIFEST = { type: 'module', dependencies: { 'left-pad': '^1.3.0' } };

  test('imports past barrels, takes its constants and assets along, and declares what it needs', async () => {
    const shop = await workshop(FILES, MANIFEST);
    await shop.extract(A);
    expect(shop.read('packages/modules/a.js')).toMatch(
      /^import { MAX } from '.\/limits.constants.js';\nimport { basename as name } from 'node:path';\nimport pad/,
    );
    expect(shop.read('packages/modules/limits.constants.js')).toBe('/** At most. */\nexport const MAX = 5;\n');
    expect(shop.read('src/limits.js')).toContain(
      "import { MAX } from '@shop/modules/limits.constants';\nexport { MAX };",
    );
    expect(JSON.parse(shop.read('packages/modules/package.json'))).toMatchObject({
      exports: { './a': './a.js', './limits.constants': './limits.constants.js' },
      dependencies: { 'left-pad': '^1.3.0' },
    });
    await shop.cleanUp(A);
    expect([shop.has('src/a.css'), shop.has('packages/modules/a.css'), shop.codes().join()]).toEqual([
      false,
      true,
      expect.not.stringContaining('!'),
    ]);
  });

  test('shares an asset that others use too, and keeps the attributes that a barrel gives it', async () => {
    const json = "with { type: 'json' }";
    const shop = await workshop({
      'src/rates.json': '{ "rate": 1 }',
      'src/index.js': `export { default as rates } from './rates.json' ${json};`,
      'src/a.js': `import rates from './rates.json' ${json}; export const a = () => rates.rate;`,
      'src/b.js': "import { rates } from './index.js'; export const b = () => rates.rate;",
      'src/main.js': `import './b.js'; import rates from './rates.json' ${json}; import { a } from './a.js'; rates.rate = 2; console.log(a());`,
    });
    await shop.extract(A);
    await shop.cleanUp(A);
    expect([await shop.output('--no-warnings src/main.js'), shop.has('packages/modules/rates.json')]).toEqual([
      '2',
      false,
    ]);
    await expect(shop.extract(['src/b.js'])).rejects.toThrow('src/index.js, which has not moved');
  });

  test.for([
    ['a browser field swaps', {}, { browser: { './src/pages/a.js': './src/other.js' } }],
    [
      'a condition swaps',
      { 'src/other.js': '' },
      { imports: { '#a': { production: './src/other.js', default: './src/pages/a.js' } } },
    ],
    ['has a variant', { 'src/pages/a.native.js': '' }, {}],
    ['a glob takes', { 'src/all.js': "import.meta.glob('/src/pages/*.js')" }, {}],
    ['an alias takes', { 'src/all.js': 'import(`@/pages/${name}.js`)' }, {}],
    ['a joined path takes', { 'src/all.js': "require(path.join(__dirname, 'pages', name))" }, {}],
    ['is a route', {}, { dependencies: { next: '15' } }],
  ])('is not made of a file that %s', async ([, files, manifest]) => {
    const used = {
      'src/pages/a.js': '',
      'src/free.js': '',
      'src/main.js': "import './pages/a.js'; import './free.js';",
    };
    const shop = await workshop({ ...used, ...files }, { type: 'module', ...manifest });
    await expect(shop.extract(['src/pages/a.js'])).rejects.toThrow('no longer a file to move');
    await shop.extract(['src/free.js']);
  });

  test('goes to a person where an entry would lose an effect that only the barrel brought', async () => {
    const deep = { 'src/deep.js': 'export const deep = []; globalThis.ready = true;' };
    const losing = await workshop({ ...FILES, ...deep }, MANIFEST);
    const keeping = await workshop(
      { ...FILES, ...deep, 'src/main.js': "import './deep.js'; import './a.js';" },
      MANIFEST,
    );
    for (const shop of [losing, keeping]) await shop.extract(A);
    expect([losing, keeping].map((shop) => shop.codes().includes('effect-lost!'))).toEqual([true, false]);
  });

  test.for([
    ['imports what has not moved', 'src/view.js', /src\/deep.js, which has not moved/],
    ['is an entry', 'src/main.js', /no longer a file to move/],
    ['may be loaded by its name', 'src/locales/de.js', /no longer a file to move/],
  ])('is refused for a file that %s', async ([, file, message]) => {
    const locales = {
      'src/locales/de.js': '',
      'src/speak.js': "import './locales/de.js'; import(`./locales/${name}.js`);",
    };
    await expect((await workshop({ ...FILES, ...locales }, MANIFEST)).extract([file])).rejects.toThrow(message);
  });
});

describe('parity', () => {
  test('says how much it reached, and gives generated calls no disk', async () => {
    const text = `import { writeFileSync } from 'node:fs';
      export const save = (text) => writeFileSync('written', String(text));
      export const secret = (word) => { if (word?.length === 1e6) { return 'never reached by any input, however long it tries'; } };`;
    const shop = await workshop({ 'src/a.js': text, 'src/main.js': "import './a.js';" });
    await shop.extract(A, { parity: true });
    expect(shop.findings.at(-1).message).toMatch(
      /agree on 400 generated calls with the seed 1, which reach [5-8]\d% of the file/,
    );
    expect(shop.has('written')).toBe(false);
  });

  test('stops a copy that is the same text and behaves otherwise', async () => {
    const shop = await workshop({
      'src/tsconfig.json': { compilerOptions: { useDefineForClassFields: false } },
      'src/a.ts': 'export class Point { x?: number; }',
      'src/main.ts': "import './a';",
    });
    await expect(shop.extract(['src/a.ts'], { parity: true })).rejects.toThrow(
      /old: returns Point \{\}\n {2}new: returns Point \{x: undefined\}/,
    );
  });

  test('says so where the file cannot load outside a browser', async () => {
    const shop = await workshop({
      'src/a.js': 'export const width = [window.innerWidth];',
      'src/main.js': "import './a.js';",
    });
    await shop.extract(A, { parity: true });
    expect(shop.findings.at(-1)).toMatchObject({
      code: 'parity-not-run',
      message: expect.stringContaining('window is not defined'),
    });
  });
});

describe('the clean-up', () => {
  const FILES = {
    'src/a.js': "import { sep } from 'node:path'; export const a = () => sep;",
    'src/main.js': printing('{ a }'),
  };

  test('rewrites mocks too, and keeps a path that a page names', async () => {
    const mocking = "vi.mock('../src/a.js');\ntest('src/a.js works', () => import('../src/a.js'));\n";
    const shop = await workshop({
      ...FILES,
      'test/a.test.js': mocking,
      'index.html': '<script src="/src/a.js"></script>',
    });
    await shop.extract(A);
    await shop.cleanUp(A);
    expect(shop.read('test/a.test.js')).toBe(mocking.replaceAll('../src/a.js', '@shop/modules/a'));
    expect([shop.read('src/a.js'), shop.has('src/a/legacy.js')]).toEqual(["export * from '@shop/modules/a';\n", false]);
  });

  test.for([
    ['() => sep', '() => sep + sep'],
    ['node:path', 'node:path/win32'],
  ])('and a rising flag each ask a person once the old side has gone from %s to %s', async ([from, to]) => {
    const shop = await workshop(FILES);
    await shop.extract(A);
    await shop.write({ 'src/a/legacy.js': shop.read('src/a/legacy.js').replace(from, to) });
    await shop.setFlag(A, 10, 0);
    await shop.cleanUp(A);
    expect(shop.codes().slice(-2)).toEqual(['implementations-differ!', 'implementations-differ!']);
  });

  test.for([
    ['switch-edited', (shop) => ({ 'src/a.js': `${shop.read('src/a.js')}export const a = () => 'hotfix';` })],
    ['switch-edited', (shop) => ({ 'src/a/flag.js': shop.read('src/a/flag.js').replace('= /*', '= false && /*') })],
    ['import-untraced', () => ({ 'src/load.js': 'export const load = (name) => import(name);' })],
    ['path-kept', () => ({ 'angular.json': { fileReplacements: [{ replace: 'src/a.js', with: 'src/other.js' }] } })],
  ])('goes to a person with %s', async ([code, edit]) => {
    const shop = await workshop(FILES);
    await shop.extract(A);
    await shop.write(edit(shop));
    await shop.cleanUp(A);
    expect(shop.codes().filter((each) => each.endsWith('!'))).toEqual([`${code}!`]);
  });

  test('a rise that was overtaken leaves the flag as it is', async () => {
    const shop = await workshop(FILES);
    await shop.extract(A);
    await shop.setFlag(A, 100, 50);
    expect(shop.read('src/a/flag.js')).toContain("isOn('test', 0)");
  });
});

test("a conversion's type check blames only its own files", async () => {
  const shop = await workshop({
    'src/main.js': '',
    'src/old.ts': "export const n: number = 'old';",
    'src/a.ts': "export { n } from './old';",
    'src/b.ts': "import './a'; export const f = (x) => x;",
  });
  expect(await typeChecks(['src/a.ts', 'src/b.ts'])(shop.repo())).toMatch(
    /^tsc fails.\nsrc\/b.ts.* implicitly has an 'any' type.$/,
  );
});
