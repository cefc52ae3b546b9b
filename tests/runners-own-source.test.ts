import { expect, test } from 'vitest';
import { ownSource } from '../src/ecosystems/node/observe/own-source.ts';
import { type Files, withCheckout } from './runners/observed-run.ts';

const code = 'export const answer = compute(6, 7);\n';
const each = (paths: string, text = code): Files => Object.fromEntries(paths.split(/\s+/).map((path) => [path, text]));
const sourceOf = (files: Files) =>
  withCheckout(files, (checkout) => ownSource({ checkout, trackedFiles: Object.keys(files) }));
const pathsOf = async (files: Files) => (await sourceOf(files)).map(({ path }) => path);

test('only what runs in production is source', async () => {
  const source = {
    ...each('config.js index.js packages/docs/index.js src/app.config.ts src/build/plan.js src/docs/route.ts'),
    'bin/tool': `#!/usr/bin/env node\n${code}`,
    'src/main.ts': `import { main } from './app';\n(async () => {\n  main();\n})();\n`,
  };
  const others = {
    ...each(`test.js test-stable.js benchmark.js jest.config.js .eslintrc.js gulpfile.js index.d.ts test/a.js
      src/a.test.ts src/b.spec.js src/__tests__/c.js src/__mocks__/fs.js examples/a.js vendor/lib.js lib/x.min.js
      dist/index.js lib/app.config.js packages/docs/vite.config.ts packages/docs/package.json README.md`),
    'bin/deploy': '#!/bin/sh\necho done\n',
    'src/types.ts': `import type { A } from './a';\nexport interface B {\n  a: A;\n}\nexport type C = B | null;\n`,
    'src/packed.js': code.trim().repeat(100),
    'src/comment.js': '// Nothing yet.\n',
  };
  expect(await pathsOf({ ...source, ...others })).toEqual(Object.keys(source).sort());
});

test('build output is source when what it was built from is not tracked', async () => {
  const files = { 'index.js': `require('./dist/real');`, 'dist/real.js': code.repeat(50) };
  expect(await pathsOf(files)).toEqual(['index.js', 'dist/real.js']);
});

test('a bundle is not, however small its source', async () => {
  const files = { 'index.js': code, 'dist/index.js': `__webpack_require__(1);\n${code.repeat(50)}` };
  expect(await pathsOf(files)).toEqual(['index.js']);
});

test('comments, layout and the contents of literals weigh nothing', async () => {
  const [plain, padded] = await sourceOf({
    'a.js': 'f(/a/, "b", `c${d}`, e);',
    'b.js': '/* one two */\nf(\n  /["/] x/g, // three\n  "// four five",\n  `six ${ d } /* seven`,\n  e,\n);',
  });
  expect([plain?.size, padded?.size]).toEqual([6, 6]);
});
