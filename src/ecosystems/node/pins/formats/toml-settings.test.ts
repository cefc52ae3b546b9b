import { test } from 'vitest';
import { expectUpgrade } from '../fixture.ts';

test.each([
  ['mise.toml', '# 18\n[tools]\njava = "18"\nnode   = \'«18→24»\' # 18\n[env]\nnode = "18"\n'],
  ['.mise.toml', 'tools.node = { version = "«18.2→24.16»", postinstall = "corepack enable" }'],
  ['.config/mise/config.toml', '[tools]\r\nnodejs = ["prefix:«20→24»", "18"]\r\n'],
  ['.prototools', 'npm = "18"\nnode = "«~18→~24»"\n'],
  [
    'netlify.toml',
    '[build.environment]\nNODE_VERSION = "«18→24»"\n[context.a.environment]\nNODE_VERSION = "«18→24»"\n',
  ],
  ['fly.toml', '[build.args]\nNODE_VERSION = "«18.1.0→24.16.0»"\n'],
])('%s', (path, text) => expectUpgrade(path, text));

test('a file that does not parse goes to a person', () =>
  expectUpgrade('mise.toml', '[tools]\nnode = "18\n', ['2: pin-unreadable, needs a person']));
