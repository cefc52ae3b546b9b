import { test } from 'vitest';
import { expectUpgrade } from '../fixture.ts';

test('images, parameters and the Node orb move', () =>
  expectUpgrade(
    '.circleci/config.yml',
    `orbs: { js: circleci/node@5.0.2 }
parameters:
  tag: { type: string, default: «18.1→24.16»-browsers }
jobs:
  build:
    executor: { name: js/default, tag: << pipeline.parameters.tag >> }
    steps:
      - js/install: { node-version: '«18.1→24.16»' }
      - js/install-pnpm: { version: '8.1' }
  test:
    parameters: { v: { type: string } }
    docker:
      - image: cimg/node:<< parameters.v >>
      - image: cimg/postgres:14.1
workflows:
  all:
    jobs:
      - test: { matrix: { parameters: { v: ['16.1', '18.1'«→, '24.16'»] } } }
      - js/test: { version: '«18.1→24.16»' }
`,
  ));
