import { cpSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { defineConfig } from 'tsdown';
import probe from './tsdown.probe.config.ts';

const PUBLIC = {
  index: 'src/index.ts',
  toolkit: 'src/toolkit.ts',
  recipes: 'src/recipes/index.ts',
  parity: 'src/parity.ts',
};

/** Node takes longer to open their 800 files than most commands take to run. */
const BUNDLED = [
  ...['kysely', 'execa', 'zod', 'yaml', 'semver', 'dockerfile-ast', 'diff', 'tap-parser', 'fast-xml-parser'],
  ...['csv-parse', 'csv-stringify', 'smol-toml', 'commander', 'picomatch'],
  // It asks for Node 22, for which Yarn would refuse to install Drover on Node 20.
  'pg-boss',
];

const skillFiles = (name: string): string[] =>
  readdirSync('src/skills', { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith(`/${name}`));

export default defineConfig([
  {
    entry: {
      ...PUBLIC,
      cli: 'src/cli/main.ts',
      // Drover's own skills are folders like anybody's, with their rules compiled.
      ...Object.fromEntries(
        skillFiles('rule.ts').map((file) => [`skills/${dirname(file)}/rule`, `src/skills/${file}`]),
      ),
    },
    fixedExtension: false,
    deps: {
      alwaysBundle: (id, importer) => BUNDLED.includes(id.split('/', 1)[0] ?? '') && !importer?.endsWith('.d.ts'),
      onlyBundle: false,
    },
    dts: { entry: Object.values(PUBLIC) },
    clean: ['dist/*.js', 'dist/*.d.ts', 'dist/skills'],
    hooks: {
      'build:done': () => {
        for (const file of skillFiles('SKILL.md')) cpSync(join('src/skills', file), join('dist/skills', file));
      },
    },
  },
  probe,
  { ...probe, entry: { boot: 'src/ecosystems/node/boot/main.ts' } },
  { ...probe, entry: { service: 'src/verify/run-time/inside.ts' } },
  { ...probe, entry: { attendant: 'src/sandbox/kubernetes/inside/main.ts' }, target: 'node20' },
]);
