import { defineConfig } from 'tsdown';

// The probe runs inside a repository's tests, on whatever Node they use: one CommonJS file in old syntax.
export default defineConfig({
  entry: { probe: 'src/ecosystems/node/probe/main.ts' },
  outDir: 'dist/probe',
  format: 'cjs',
  fixedExtension: true,
  target: 'node8',
  nodeProtocol: 'strip',
  dts: false,
  // Tests may be loading the previous build at this moment.
  clean: false,
});
