import { test } from 'vitest';
import { expectUpgrade } from '../fixture.ts';

test("pnpm's Node moves", () =>
  expectUpgrade('.npmrc', '; use-node-version=14.0.0\nuse-node-version = «18.1.0→24.16.0»\n'));

test('only a variable that selects Node moves', () =>
  expectUpgrade('.env', 'NODE_VERSION="«18→24»-slim"\nMIN_NODE_VERSION=18\nNODE_TAG=v1.27.0\n'));
