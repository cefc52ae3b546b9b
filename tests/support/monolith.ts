import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Files } from './registry.ts';

const MODULES = fileURLToPath(new URL('../../node_modules', import.meta.url));

/** OpenFeature's own builds, as a repository's files. */
export function openFeature(): Files {
  const paths = ['core', 'web-sdk'].flatMap((name) => [
    `${name}/package.json`,
    ...['cjs', 'esm'].flatMap((format) =>
      readdirSync(join(MODULES, '@openfeature', name, 'dist', format)).flatMap((file) =>
        file.endsWith('.map') ? [] : `${name}/dist/${format}/${file}`,
      ),
    ),
    `${name}/dist/types.d.ts`,
  ]);
  return Object.fromEntries(paths.map((path) => [`vendor/${path}`, readFileSync(join(MODULES, '@openfeature', path))]));
}

/** Does what a package manager would, in a hundredth of its time. */
export const LINK =
  'mkdir -p node_modules/@shop && cp -rT vendor node_modules/@openfeature && ln -sfn ../../packages/modules node_modules/@shop/modules';

/** A monolith named shop, which `LINK` installs. */
export function shop(files: Files, manifest: object = { type: 'module' }): Files {
  return {
    'package.json': `${JSON.stringify({ name: 'shop', private: true, ...manifest }, null, 2)}\n`,
    '.gitignore': 'node_modules\n',
    ...openFeature(),
    ...files,
  };
}

/** The text of a migration file that moves the shop's files, with quick gates and no waits. */
export function extraction(
  options = '',
  release = '',
  fields = `gates: { install: ${JSON.stringify(LINK)}, test: 'node test.js', boot: false }`,
): string {
  return `import { appendFileSync } from 'node:fs';
import { extractModules } from 'drover/recipes';
export default {
  ...extractModules({ release: { steps: [100], stepMinutes: 0, soakMinutes: 0, everySeconds: 0.1, ${release} }, ${options} }),
  merge: { auto: true, maxRisk: 3 }, ${fields}
};`;
}
