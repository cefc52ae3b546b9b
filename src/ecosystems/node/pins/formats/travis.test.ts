import { test } from 'vitest';
import { expectUpgrade } from '../fixture.ts';

test('a list gains the target, whatever else it holds', () =>
  expectUpgrade('.travis.yml', 'node_js:\n  - "0.10"\n  - iojs\n  - "8"\n  - stable«→\n  - "24"»'));

test('a single version moves', () => expectUpgrade('.travis.yml', 'node_js: «12→24»\n'));

test('a job that deploys is moved, never copied', () =>
  expectUpgrade(
    '.travis.yml',
    'jobs:\n  include:\n    - node_js: 12\n    - { stage: release, node_js: «14→24» }«→\n    - node_js: 24»\n',
  ));
