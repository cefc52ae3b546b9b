import { expect, test } from 'vitest';
import { withoutFlag } from './rewrite.ts';

test.each([
  ['node --harmony-x app.js --harmony-xy', 'node app.js --harmony-xy'],
  ['"test": "NODE_OPTIONS=--harmony-x jest"', '"test": "NODE_OPTIONS= jest"'],
  ['NODE_OPTIONS="--harmony-x --trace-warnings"', 'NODE_OPTIONS="--trace-warnings"'],
  ['ENV NODE_OPTIONS --harmony-x\n', 'ENV NODE_OPTIONS ""\n'],
  ['node-options=--harmony-x\n', 'node-options=\n'],
  ['CMD ["node", "--harmony-x", "app.js"]', 'CMD ["node", "app.js"]'],
  ['[\n  "-a",\n  "--harmony-x"\n]', '[\n  "-a"\n]'],
  ['args:\r\n  - --harmony-x\r\n  - -a\r\n', 'args:\r\n  - -a\r\n'],
  ['--harmony-x\n--recursive\n', '--recursive\n'],
])('a flag leaves %j well formed', (before, after) => {
  expect(withoutFlag(before, '--harmony-x', '')).toBe(after);
});

test("a flag is renamed, and leaves Mocha's list where it has no dashes", () => {
  expect(withoutFlag('node --old-name a.js', '--old-name', 'new')).toBe('node --new a.js');
  expect(withoutFlag('{"node-option": ["harmony-x"]}', 'harmony-x', '')).toBe('{"node-option": []}');
});
