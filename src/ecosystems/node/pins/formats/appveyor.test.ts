import { test } from 'vitest';
import { expectUpgrade } from '../fixture.ts';

test('the matrix gains the target', () =>
  expectUpgrade('appveyor.yml', 'environment:\n  matrix:\n    - nodejs_version: "8"«→\n    - nodejs_version: "24"»\n'));
