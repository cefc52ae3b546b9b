import { DroverError } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import { LANGUAGES, type Language } from '../model/language.ts';
import type { NodeToolchains } from '../workspace/toolchains/index.ts';
import { combined, type Member } from './combined.ts';
import type { Ecosystem } from './ecosystem.ts';
import { nodeAdapter } from './node/index.ts';
import { type AdapterOptions, labelOf, type Parts } from './part.ts';
import { partsOfAll } from './parts.ts';

interface EcosystemOptions extends AdapterOptions {
  toolchains: NodeToolchains;
  /** Whose projects a checkout's gates cover. With none, only the Node project at the root. */
  languages?: readonly Language[];
}

export function openEcosystems(options: EcosystemOptions): { ecosystem: Ecosystem; parts: Parts } {
  const { toolchains, languages = LANGUAGES } = options;
  const node = nodeAdapter(options);
  const parts = partsOfAll(node, options);
  const ecosystem: Ecosystem = {
    resolve: async (range) => (await toolchains.resolve(range)).version,
    async open(checkout, site, wanted) {
      // Even a repository with no package.json gets a Node, for a migration's commands.
      const { project, part } = await node.openWith({ checkout, site, dir: '.' }, wanted);
      const roots = await parts.find(checkout, languages, wanted.scope);
      if (
        roots.every((root) => labelOf(root) === 'nodejs') &&
        (languages.length === 0 || languages.includes('nodejs'))
      ) {
        return project;
      }
      const members: Member[] = [];
      const unopened: Finding[] = [];
      for (const root of roots) {
        const place = { checkout, site, dir: root.dir, scope: wanted.scope };
        try {
          if (labelOf(root) === 'nodejs') members.push({ ...root, part });
          else if (root.language === 'nodejs') members.push({ ...root, ...(await node.openWith(place, wanted)) });
          else members.push({ ...root, part: await parts.open(root.language, place) });
        } catch (error) {
          if (!(error instanceof DroverError) || root === roots[0]) throw error;
          const message = `No gate ran for ${labelOf(root)}. ${error.message}`;
          unopened.push({ code: 'part-unchecked', risk: 4, file: root.dir, message });
        }
      }
      if (members.length === 0) return project;
      const whole = combined(project, members, unopened);
      return { ...whole, toolchain: { ...whole.toolchain, scope: wanted.scope } };
    },
  };
  return { ecosystem, parts };
}
