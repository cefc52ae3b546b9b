import { expect, test } from 'vitest';
import { withoutCache } from './rule.ts';

test('only the tools that load the cache get the switch, and only once', () => {
  const once = withoutCache('eslint . && mocha eslint.js && cross-env webpack');
  expect(once).toBe(
    'DISABLE_V8_COMPILE_CACHE=1 eslint . && mocha eslint.js && cross-env DISABLE_V8_COMPILE_CACHE=1 webpack',
  );
  expect(withoutCache(once)).toBe(once);
});
