import { defineConfig } from 'tsdown';
import probe from './tsdown.probe.config.ts';

export default defineConfig([
  {
    entry: {
      index: 'src/index.ts',
      toolkit: 'src/toolkit.ts',
      recipes: 'src/recipes/index.ts',
      cli: 'src/cli/main.ts',
    },
    fixedExtension: false,
    dts: true,
    clean: ['dist/*.js', 'dist/*.d.ts'],
  },
  probe,
  { ...probe, entry: { boot: 'src/ecosystems/node/boot/main.ts' } },
]);
