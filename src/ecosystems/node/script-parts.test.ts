import { expect, test } from 'vitest';
import { partsOf, type Scripts } from './script-parts.ts';

const commands = (scripts: Scripts, runsHooks = true): string[] =>
  partsOf('test', scripts, runsHooks).map(({ command }) => command);

test.each([
  ['eslint . && mocha', ['eslint .', 'mocha']],
  ['tsc&&CI=1 mocha 2>&1 | tap-spec', ['tsc', 'CI=1 mocha 2>&1 | tap-spec']],
  [`node -e "a && b; \\"c\\"" && mocha -g 'x && (y)'`, [`node -e "a && b; \\"c\\""`, `mocha -g 'x && (y)'`]],
])('`%s` is split at each && outside quotes', (script, parts) => {
  expect(commands({ test: script })).toEqual(parts);
});

test.each([
  'cd test && mocha',
  'tsc && pushd test && mocha',
  'export CI=1 && mocha',
  '. ./env.sh && mocha',
  'ulimit -n 4096 && mocha',
  'DIR=test && mocha $DIR',
  'DIR=test&&mocha $DIR',
  'A=1 B="2 3" && mocha $A $B',
  'lint && mocha || true',
  'lint; tsc && mocha',
  'serve & tsc && mocha',
  '(tsc && mocha)',
  'mocha # && karma start',
])('`%s` stays whole, as its parts would mean something else apart', (script) => {
  expect(commands({ test: script })).toEqual([script]);
});

test.each(['npm run unit', 'npm run -s unit', 'npm run-script unit --silent', 'yarn unit', 'pnpm unit', 'run-s unit'])(
  '`%s` gives way to the script that it calls',
  (call) => {
    expect(partsOf('test', { test: call, unit: 'mocha' }, true)).toEqual([{ command: 'mocha', script: 'unit' }]);
  },
);

test.each(['npm run unit -- --bail', 'npm run missing', 'run-s unit missing', 'npm audit', 'yarn audit', 'npm ci'])(
  '`%s` is no plain call of a script, and is kept',
  (call) => {
    expect(commands({ test: call, unit: 'mocha', audit: 'snyk test', ci: 'jest' })).toEqual([call]);
  },
);

test('hooks are parts, in their order, where the package manager runs them', () => {
  const scripts = { pretest: 'npm run lint', prelint: 'tsc', lint: 'eslint .', test: 'mocha', posttest: 'npm audit' };
  expect(commands(scripts)).toEqual(['tsc', 'eslint .', 'mocha', 'npm audit']);
  expect(commands(scripts, false)).toEqual(['mocha']);
});

test('a script that calls itself comes to an end', () => {
  expect(commands({ test: 'npm test && npm test && npm test' }).length).toBeLessThan(200);
});
