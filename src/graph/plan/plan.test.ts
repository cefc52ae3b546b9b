import { expect, test } from 'vitest';
import { graphIn } from '../../../tests/support/tree.ts';
import { describeCut, planMoves } from './plan.ts';

async function planOf(files, rules = {}) {
  const { moves, cuts } = planMoves(await graphIn(files), { roleOf: () => 'moves', ...rules });
  const after = Object.fromEntries(
    moves.map((move) => [move.files.join('+'), move.after.map((each) => moves[each].files.join('+')).sort()]),
  );
  return { moves, after, cuts: cuts.map((cut) => `+${cut.frees} ${describeCut(cut)}`) };
}

const THROUGH_BARREL = {
  'index.js': "export * from './inner.js'; export { default as big } from './big.js';",
  'inner.js': "import { small as tiny } from './small.js'; export { tiny as small };",
  'small.js': 'export const small = () => 1;',
  'big.js': "import './big.css'; import { user } from './user.js'; export default () => user();",
  'user.js': "import { small } from './index.js'; export const user = () => small();",
  'big.css': '',
};

test('an import is followed through barrels, which breaks the cycle that they make', async () => {
  const { after, cuts } = await planOf(THROUGH_BARREL, { maxGroup: 1 });
  expect([after['user.js'], after['index.js'], cuts]).toEqual([['small.js'], ['big.js', 'inner.js'], []]);
});

test.for([
  ['the barrel does something', 'index.js', 'start();'],
  ['the barrel imports a polyfill', 'index.js', "import 'node:process';"],
  ['the barrel has a stylesheet', 'index.js', "import './big.css';"],
  ['a module that it passes on does something', 'big.js', 'window.big = 1;'],
  ['two modules give the name', 'index.js', "export * from './small.js';"],
])('it is not followed where %s', async ([, file, more]) => {
  const { after } = await planOf({ ...THROUGH_BARREL, [file]: `${THROUGH_BARREL[file]} ${more}` });
  expect(Object.keys(after)).toContain('big.js+index.js+user.js');
});

test('a literal can move ahead of its file, and an object cannot', async () => {
  const files = {
    'app.js': '',
    'settings.js':
      "import * as app from './app.js';\nexport const MAX = 5\nexport const SUM = 5\n  + 1;\nexport const LIST = [app];\n",
    ...Object.fromEntries(
      ['MAX', 'SUM', 'LIST'].map((name) => [`${name}.js`, `import { ${name} } from './settings.js'`]),
    ),
  };
  expect((await planOf(files)).after).toMatchObject({
    'MAX.js': [],
    'SUM.js': ['settings.js'],
    'LIST.js': ['settings.js'],
  });
});

test('types hold a file back only where the package is in another repository', async () => {
  const files = { 'a.ts': "import { T } from './b'; export let x: T;", 'b.ts': 'export type T = 1' };
  expect((await planOf(files)).after['a.ts']).toEqual([]);
  expect((await planOf(files, { typesBlock: true })).after['a.ts']).toEqual(['b.ts']);
});

test('what only a person can mend is listed, with the most freeing first', async () => {
  const importing = (...paths) => paths.map((path) => `import './${path}.js';`).join('');
  const { cuts, moves } = await planOf(
    {
      ...{ 'a.js': importing('b'), 'b.js': importing('c'), 'c.js': importing('a'), 'top.js': importing('a', 'b', 'c') },
      ...{ 'broken.js': '(', 'on-broken.js': importing('broken'), 'lost.js': importing('nowhere'), 'free.js': '' },
    },
    { maxGroup: 2 },
  );
  expect(cuts).toEqual([
    expect.stringMatching(/^\+4 [abc].js imports [abc].js, which closes a large cycle$/),
    expect.stringMatching(/^\+2 broken.js does not parse/),
    '+1 lost.js imports ./nowhere.js, which leads nowhere',
  ]);
  expect(moves.filter(({ held }) => !held).map(({ files }) => files)).toEqual([['free.js']]);
});
