import { expect, test } from 'vitest';
import { expectUpgrade, upgrade } from '../fixture.ts';

test.each([
  '«16.x→24.x»',
  '«~16.14.0→~24.16.0»',
  '«^16.0.0→^24.0.0»',
  '«16.0.0→24.16.0»',
  '«>= 16.0.0 < 17.0.0→>= 24.0.0 < 25.0.0»',
  '«^14 || ^16→^24»',
  '«^16→^24» || ^26',
  '«14 - 16→24.x»',
  '>=16',
  '>=26',
  '*',
])('a private range is replaced in its shape: %s', (range) =>
  expectUpgrade('package.json', `{"private":true,"engines":{"node":"${range}"}}`),
);

test.each(['16.x«→ || 24.x»', '14||16«→||24»', '>=14 <19«→ || >=24 <25»', '<19«→ || ^24»', '^18 || >=20'])(
  'a published range is widened: %s',
  (range) => expectUpgrade('package.json', `{"engines":{"node":"${range}"}}`),
);

test('Firebase takes one runtime, even from a package that is not private', () =>
  expectUpgrade('package.json', '{"engines":{"node":"«18→24»"},"dependencies":{"firebase-functions":"^4"}}'));

test('Volta and devEngines move, and other tools do not', () =>
  expectUpgrade(
    'package.json',
    `{"volta":{"node":"«18.1.0→24.16.0»","npm":"18.1.0"},"browser":{"node":"18"},
      "devEngines":{"runtime":[{"version":"^1","name":"bun"},{"version":"«^18→^24»","name":"node"}]}}`,
  ));

test.each(['«^18.11.9→^24.0.0»', '«18.11.9→24.0.0»', '«~18.11→~24.0»', '^24.3.0', '*', 'latest', 'catalog:'])(
  '@types/node %s',
  (range) => expectUpgrade('package.json', `{"devDependencies":{"@types/node":"${range}"}}`),
);

test('overrides follow the dependency, and a peer range is widened', () =>
  expectUpgrade(
    'package.json',
    '{"overrides":{"@types/node":"«^18→^24»"},"peerDependencies":{"@types/node":"^18«→ || ^24»"}}',
  ));

test('only a dependency that moved asks for a new lockfile', async () => {
  const types = '{"devDependencies":{"@types/node":"^18"}}';
  expect((await upgrade({ 'package.json': types })).dependenciesChanged).toBe(true);
  expect((await upgrade({ 'package.json': '{"engines":{"node":"^18"}}' })).dependenciesChanged).toBe(false);
  expect(await upgrade({ 'site/package.json': types, 'site/yarn.lock': '' })).toMatchObject({
    edits: [],
    notes: ['1: types-left'],
  });
});

test.each([
  ['{"devDependencies":{"node":"^18"}}', 'pin-manual'],
  ['{"scripts":{"test":"npx node@18 test.js"}}', 'pin-manual'],
  ['{"engines":{"node":"eighteen"}}', 'pin-invalid'],
  ['{"volta":{"extends":"../volta.json"}}', 'pin-unfollowed'],
  ['{"engines":{"node":"18"', 'pin-unreadable'],
])('%s goes to a person', (text, code) => expectUpgrade('package.json', text, [`1: ${code}, needs a person`]));
