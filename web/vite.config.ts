import { defineConfig } from 'vite';
import { viteSingleFile } from 'vite-plugin-singlefile';

export default defineConfig({
  plugins: [viteSingleFile()],
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    license: { fileName: 'licences.md' },
    modulePreload: false,
    // The first with light-dark().
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
  },
  server: { proxy: { '^/api/(?!.*\\.tsx?)': { target: 'http://127.0.0.1:7420', changeOrigin: false } } },
});
