import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { graphIn, tree } from '../../tests/support/tree.ts';
import { listFiles } from './listing.ts';
import { readGraph } from './read-graph.ts';
import { reportOf } from './report.ts';

const report = async (files, options?) => reportOf(await graphIn(files, options));
const arrows = ({ edges }) => edges.map(({ from, to, kind }) => `${from} ${kind === 'type' ? '~>' : '->'} ${to}`);
const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, '']));

async function leadsOf(files, options?) {
  const found = await report(files, options);
  return [...arrows(found), ...found.unresolved.map(({ from, specifier }) => `${from} ? ${specifier}`)];
}

test.for([
  ["import x from './b'", '->'],
  ["import './b.js'", '->'],
  ["export * from './b'", '->'],
  ["export * as all from './b'", '->'],
  ["export {} from './b'", '->'],
  ["const load = () => import('./b')", '->'],
  ['const load = () => import(/* chunk */ `./b`)', '->'],
  ["if (x) return; module.exports = require('./b')", '->'],
  ["import B from './b'; export default () => <B />", '->'],
  ["new Worker(new URL('./b.js', import.meta.url))", '->'],
  ["\ufeff// é😀\r\nimport('./b')\r\n", '->'],
  ["// import './b'\nconst text = `\nimport x from './b';\nrequire('./b')`", undefined],
  ["require.resolve('./b'); jest.mock('./b')", undefined],
])('JavaScript: %s', async ([text, arrow]) => {
  expect(await leadsOf({ 'a.js': text, 'b.js': '' })).toEqual(arrow ? [`a.js ${arrow} b.js`] : []);
});

test.for([
  ["import type { T } from './b'; let x: T", '~>'],
  ["import { T } from './b'; let x: T", '~>'],
  ["import { value } from './b'; let x: typeof value", '~>'],
  ["import { value } from './b'; function f(value) { return value }", '~>'],
  ["import * as all from './b'; let x: all.T", '~>'],
  ["import { C } from './b'; class D implements C {}", '~>'],
  ["import { type T } from './b'", '~>'],
  ["export type { T } from './b'", '~>'],
  ["export { T } from './b'", '~>'],
  ["import { T } from './b'; export { T }", '~>'],
  ["let x: import('./b').T", '~>'],
  ["import all = require('./b'); let x: all.T", '~>'],
  ['/// <reference path="b.ts" />', '~>'],
  ["import { T, value as other } from './b'; let x: T = other", '->'],
  ["import type { T } from './b'; import { value } from './b'; value()", '->'],
  ["import { C } from './b'; class D extends C {}", '->'],
  ["import { C } from './b'; export const x = <C />", '->'],
  ["import type from './b'; type()", '->'],
  ["import b from './b'; import * as path from 'node:path'; b(path)", '->'],
  ["export { T, value } from './b'", '->'],
  ["import all = require('./b'); all.value", '->'],
])('TypeScript: %s', async ([text, arrow]) => {
  const b = 'export interface T {} export const value = () => 1; export class C {} export default 1';
  expect(await leadsOf({ 'a.tsx': text, 'b.ts': b })).toEqual([`a.tsx ${arrow} b.ts`]);
});

test.for([
  [{ verbatimModuleSyntax: true }, "import { type C } from './b'", '->'],
  [{ verbatimModuleSyntax: true }, "import type { C } from './b'", '~>'],
  [{ emitDecoratorMetadata: true }, "import { C } from './b';\n@Service() class A { constructor(c: C) {} }", '->'],
  [{}, "import { C } from './b';\n@Service() class A { constructor(c: C) {} }", '~>'],
])('the tsconfig %j decides on %s', async ([compilerOptions, text, arrow]) => {
  const files = { 'tsconfig.json': { compilerOptions }, 'a.ts': text, 'b.ts': 'export class C {}' };
  expect(await leadsOf(files)).toEqual([`a.ts ${arrow} b.ts`]);
});

test('specifiers resolve as TypeScript resolves them', async () => {
  const files = {
    'tsconfig.json': '\ufeff{ "extends": ["@absent/base", "./config/base.json"], // inherited\r\n }',
    'config/base.json': { compilerOptions: { baseUrl: '../src', paths: { '@ui/*': ['missing/*', 'ui/*'] } } },
    'package.json': { imports: { '#env': { import: './src/env.js' } } },
    'src/a.ts': ['lib', '@ui/button', './twin', './compiled.js', './shape', '#env']
      .map((to) => `import '${to}';`)
      .join(''),
    ...empty(
      'src/lib/index.ts',
      'src/ui/button.tsx',
      'src/twin.js',
      'src/twin.d.ts',
      'src/compiled.ts',
      'src/shape.d.ts',
      'src/env.ts',
    ),
  };
  expect(await leadsOf(files)).toEqual([
    ...['lib/index.ts', 'ui/button.tsx', 'twin.js', 'compiled.ts'].map((to) => `src/a.ts -> src/${to}`),
    ...['src/a.ts ~> src/shape.d.ts', 'src/a.ts -> src/env.ts'],
  ]);
});

test('a file takes the paths of the referenced project that includes it', async () => {
  const project = (name) => ({
    include: [name],
    compilerOptions: { composite: true, paths: { '@/*': [`./${name}/*`] } },
  });
  const files = {
    'tsconfig.json': { files: [], references: [{ path: './tsconfig.app.json' }, { path: './tsconfig.tools.json' }] },
    ...{ 'tsconfig.app.json': project('app'), 'tsconfig.tools.json': project('tools') },
    ...{ 'app/a.ts': "import '@/b'", 'tools/a.ts': "import '@/b'", ...empty('app/b.ts', 'tools/b.ts') },
  };
  expect(await leadsOf(files)).toEqual(['app/a.ts -> app/b.ts', 'tools/a.ts -> tools/b.ts']);
});

const MEMBERS = {
  'app/a.ts': ['@acme/old', '@acme/old/deep', '@acme/new/x', '@acme/new/hidden', '@acme/built']
    .map((to) => `import '${to}';`)
    .join(''),
  'libs/old/package.json': { name: '@acme/old', main: 'main.js' },
  'libs/new/package.json': { name: '@acme/new', exports: { './x': { require: './x.cjs', import: './x.mjs' } } },
  'libs/built/package.json': {
    name: '@acme/built',
    exports: { types: './dist/index.d.ts', default: './dist/index.js' },
  },
  ...empty(
    'libs/old/main.js',
    'libs/old/deep.js',
    'libs/new/x.cjs',
    'libs/new/x.mjs',
    'libs/new/hidden.js',
    'libs/built/src/index.ts',
  ),
};
const IN_MEMBERS = [
  ...['old/main.js', 'old/deep.js', 'new/x.mjs', 'built/src/index.ts'].map((to) => `app/a.ts -> libs/${to}`),
  'app/a.ts ? @acme/new/hidden',
];

test.for([
  { 'package.json': { workspaces: ['./libs/*'] } },
  { 'package.json': { workspaces: { packages: ['libs/**', '!libs/none'] } } },
  { 'pnpm-workspace.yaml': "packages:\r\n  # ours\r\n  - 'libs/*'\r\ncatalog:\r\n  app: 1\r\n" },
])('workspace packages resolve with nothing installed: %j', async (root) => {
  expect(await leadsOf({ ...root, ...MEMBERS })).toEqual(IN_MEMBERS);
});

test('and to the same files once they are linked and built', async () => {
  const dir = await tree({
    'package.json': { workspaces: ['libs/*'] },
    '.gitignore': 'dist',
    ...MEMBERS,
    ...empty('libs/built/dist/index.js', 'node_modules/@acme/.keep'),
  });
  for (const name of ['old', 'new', 'built'])
    await symlink(`../../libs/${name}`, join(dir, 'node_modules/@acme', name));
  expect(arrows(reportOf(readGraph(listFiles(dir))))).toEqual(IN_MEMBERS.slice(0, -1));
});

test.for([
  [
    'vite.config.ts',
    "export default { resolve: { alias: { '@': fileURLToPath(new URL('./src', import.meta.url)) } } }",
  ],
  ['vite.config.js', "export default { resolve: { alias: [{ find: /^@\\/(.*)/, replacement: '/src/$1' }] } }"],
  [
    'build/webpack.base.js',
    "const root = path.join(__dirname, '..'); module.exports = { resolve: { alias: { '@': `${root}/src` } } }",
  ],
  ['webpack.config.js', "module.exports = { resolve: { alias: { '@': resolve('src') } } }"],
  ['.babelrc', '{ "plugins": [["module-resolver", { "alias": { "@": "./src" } }]] }'],
  ['package.json', '{ "jest": { "moduleNameMapper": { "\\\\.css$": "x", "^@/(.*)$": "<rootDir>/src/$1" } } }'],
])('an alias is read from %s', async ([path, text]) => {
  expect(await leadsOf({ [path]: text, 'a.js': "import '@/b'", 'src/b.js': '' })).toEqual(['a.js -> src/b.js']);
});

test('a package is known by its declaration or its lock, and anything else is unresolved', async () => {
  const specifiers = [
    'node:fs',
    'path',
    'react/jsx-runtime',
    'history',
    'estree',
    'virtual:icons',
    'made/here',
    '~/b',
    'typo',
    './gone',
  ];
  const files = {
    'package.json': { dependencies: { react: '19' }, devDependencies: { '@types/estree': '1' } },
    'yarn.lock': '"history@^4.0.0":\n  version "4.0.0"\n',
    ...{ 'a.js': specifiers.map((to) => `import '${to}';`).join(''), 'src/b.js': '' },
  };
  expect(await leadsOf(files, { externals: ['made/*'], aliases: { '~': 'src' } })).toEqual([
    'a.js -> src/b.js',
    'a.js ? typo',
    'a.js ? ./gone',
  ]);
});

test('assets and ignored files join the graph only when they are imported', async () => {
  const found = await report({
    '.gitignore': 'generated/',
    'a.js': "import './a.css'; import './logo.svg?url'; import 'raw-loader!./notes.txt'; import './generated/used'",
    ...empty(
      'a.css',
      'logo.svg',
      'notes.txt',
      'other.css',
      'generated/used.js',
      'generated/unused.js',
      'node_modules/x/index.js',
    ),
  });
  expect(found.files).toEqual(['a.css', 'a.js', 'generated/used.js', 'logo.svg', 'notes.txt']);
  expect(found.assets).toEqual(['a.css', 'logo.svg', 'notes.txt']);
});

test('cycles are of runtime edges, and layers and blocks count through them', async () => {
  const { cycles, metrics } = await report({
    'top.ts': "import './x'; export type T = 1",
    'x.ts': "import './y'",
    'y.ts': "import './x'; import './leaf'",
    'leaf.ts':
      "import { T } from './top'; export const f = (a: T) => { if (a && 'if (') for (;;) return a ? 1 : 2 } // a || b",
    'self.ts': "import './self'",
  });
  expect(cycles).toEqual([['x.ts', 'y.ts'], ['self.ts']]);
  expect(metrics.map(({ path, layer, blocks, leaf, complexity }) => [path, layer, blocks, leaf, complexity])).toEqual([
    ['leaf.ts', 0, 3, true, 5],
    ['self.ts', 0, 0, false, 1],
    ['top.ts', 2, 0, false, 1],
    ['x.ts', 1, 2, false, 1],
    ['y.ts', 1, 2, false, 1],
  ]);
});

test('a file that does not parse, or whose imports are unknown, is reported and is no leaf', async () => {
  const { unparsed, computed, metrics } = await report({
    'broken.js': 'const a = 1;\nconst = ;',
    'deep.js': `${'['.repeat(100_000)}${']'.repeat(100_000)}`,
    'long.js': `x = ${'a + '.repeat(300_000)}a`,
    'wide.js': Buffer.from('\ufeffexport {}', 'utf16le'),
    'lost.js': "import './nowhere'",
    'locale.js': 'import(`./locales/${name}.js`)',
  });
  expect(unparsed.map(({ path, message }) => `${path} ${message}`)).toEqual([
    'broken.js Line 2: Unexpected token',
    expect.stringMatching(/^deep.js It nests/),
    expect.stringMatching(/^long.js It nests/),
    'wide.js It is UTF-16. Save it as UTF-8.',
  ]);
  expect(computed).toEqual([{ from: 'locale.js', text: 'import(`./locales/${name}.js`)' }]);
  expect(metrics.filter(({ leaf, layer }) => leaf || layer !== null)).toEqual([]);
});
