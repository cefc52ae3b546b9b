import { test } from 'vitest';
import { expectUpgrade } from '../fixture.ts';

test('only the Node that runs changes', () =>
  expectUpgrade('.tool-versions', '# nodejs 14\nruby   18.0.0\nnodejs «18.1.0→24.16.0» 16.0.0\nnode-build 18\n'));

test('an asdf codename moves', () => expectUpgrade('.tool-versions', 'nodejs lts-«iron→krypton»\r\n'));
