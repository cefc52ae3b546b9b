import { realpath } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { isSource } from 'drover/toolkit';
import type { Plugin } from 'esbuild';
import type { Monolith } from './monolith.ts';

/** Generated calls get no disk, process or network, even where there is no sandbox. */
const HARMLESS =
  /^(node:)?(assert|buffer|crypto|events|path|punycode|querystring|stream|string_decoder|url|util|zlib)(\/|$)/;
const WITHHELD = `const refuse = function () { throw new Error('Not available to a parity run.'); };
const withheld = new Proxy(refuse, { get: (target, key) => (key === '__esModule' || typeof key === 'symbol' ? undefined : key in target ? target[key] : withheld), getPrototypeOf: () => withheld });
module.exports = withheld;`;

/** One module and all that it imports, as CommonJS that any Node runs. Bundling runs none of it. */
export async function bundle(root: string, entry: string, node: string, monolith?: Monolith): Promise<string> {
  const { build } = await import('esbuild');
  const confined: Plugin = {
    name: 'confined',
    setup(plugin) {
      plugin.onResolve({ filter: /./ }, ({ path, importer, kind }) => {
        if (isBuiltin(path)) return HARMLESS.test(path) ? { path, external: true } : { path, namespace: 'withheld' };
        const from = importer.slice(root.length + 1);
        if (!monolith?.graph.files.has(from)) return undefined;
        // The graph knows the aliases.
        const leads = monolith.graph.resolve(from, path, kind === 'require-call' ? 'require' : 'import');
        return leads.type === 'file' ? { path: join(root, leads.path) } : undefined;
      });
      plugin.onLoad({ filter: /./, namespace: 'withheld' }, () => ({ contents: WITHHELD }));
      plugin.onLoad({ filter: /./ }, async ({ path }) => {
        // This reads outside the sandbox, and code in it may have made a file a link since the graph was read.
        if (!(await realpath(path)).startsWith(`${root}/`))
          return { errors: [{ text: 'It imports a file outside the repository.' }] };
        // An asset is known by its name, which is the same on both sides.
        return isSource(path) || path.endsWith('.json')
          ? undefined
          : { contents: path.slice(path.lastIndexOf('/') + 1), loader: 'text' };
      });
    },
  };
  const { outputFiles } = await build({
    ...{
      absWorkingDir: root,
      entryPoints: [entry],
      bundle: true,
      write: false,
      logLevel: 'silent',
      plugins: [confined],
    },
    ...{
      format: 'cjs',
      platform: 'node',
      target: `node${node}`,
      loader: { '.js': 'jsx' },
      mainFields: ['main', 'module'],
    },
    ...{ keepNames: true, treeShaking: false, ignoreAnnotations: true },
    // The bundle is one script, so it must keep the strictness that its modules had.
    banner: { js: monolith?.isModule(entry.replace(/^\.\//, '')) === false ? '' : '"use strict";' },
  });
  return outputFiles[0]?.text ?? '';
}

/** Drover's own runner, for a Node that may be old. */
export async function bundleOwn(contents: string, resolveDir: string, node: string): Promise<string> {
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    ...{ stdin: { contents, resolveDir }, bundle: true, write: false, logLevel: 'silent' },
    ...{ format: 'cjs', platform: 'node', target: `node${node}` },
  });
  return outputFiles[0]?.text ?? '';
}
