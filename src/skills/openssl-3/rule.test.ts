import { expect, test } from 'vitest';
import { withFlag } from './rule.ts';

test.each([
  ['react-scripts build', 'react-scripts FLAG build'],
  ['webpack', 'NODE_OPTIONS=FLAG webpack'],
  ['cross-env A=1 webpack', 'cross-env NODE_OPTIONS=FLAG A=1 webpack'],
  ['rm -rf dist && webpack', 'export NODE_OPTIONS=FLAG && rm -rf dist && webpack'],
  ['NODE_OPTIONS=--no-warnings webpack', 'NODE_OPTIONS="--no-warnings FLAG" webpack'],
])('the legacy provider reaches the bundler in: %s', (before, after) => {
  expect(withFlag(before)).toBe(after.replace('FLAG', '--openssl-legacy-provider'));
});
