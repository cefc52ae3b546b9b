import { defineConfig } from 'tsdown';

export default defineConfig([
  {
    entry: { index: 'src/index.ts', toolkit: 'src/toolkit.ts', cli: 'src/cli/main.ts' },
    fixedExtension: false,
    dts: true,
  },
]);
