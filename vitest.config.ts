import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const source = (file: string): string => fileURLToPath(new URL(`src/${file}`, import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^drover$/, replacement: source('index.ts') },
      { find: /^drover\/toolkit$/, replacement: source('toolkit.ts') },
    ],
  },
  test: {
    include: ['src/**/*.test.ts', 'web/**/*.test.ts', 'tests/**/*.test.ts'],
    globalSetup: 'tests/support/set-up.ts',
    testTimeout: 240_000,
    hookTimeout: 180_000,
    maxWorkers: '100%',
  },
});
