import { test } from 'vitest';
import { expectUpgrade } from '../fixture.ts';

test('catalogs and the managed Node move', () =>
  expectUpgrade(
    'pnpm-workspace.yaml',
    `useNodeVersion: «18.1.0→24.16.0»
catalog:
  '@types/node': «^18.2.0→^24.0.0»
catalogs:
  tools: { "@types/node": "«20.1.0→24.0.0»", other: 18.0.0 }
`,
  ));
