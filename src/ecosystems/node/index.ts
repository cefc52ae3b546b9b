import { DroverError } from '../../model/errors.ts';
import type { NodeToolchains } from '../../workspace/toolchains/index.ts';
import type { Ecosystem } from '../ecosystem.ts';
import { chooseNode } from './choose-node.ts';
import { packageManagers } from './packages/index.ts';
import { nodeProject } from './project.ts';

export interface NodeEcosystemOptions {
  cacheDir: string;
  env: NodeJS.ProcessEnv;
  toolchains: NodeToolchains;
}

export function nodeEcosystem({ cacheDir, env, toolchains }: NodeEcosystemOptions): Ecosystem {
  const managers = packageManagers({ cacheDir, env });
  return {
    resolve: async (range) => (await toolchains.resolve(range)).version,
    async open(checkout, site, wanted) {
      const { range, why } = await chooseNode(checkout, wanted);
      const node = await toolchains.resolve(range).catch((error) => {
        if (!(error instanceof DroverError)) throw error;
        throw new DroverError(error.code, `${error.message.replace(/\.$/, '')}: ${why}.`, error.next);
      });
      const packages = await managers.open(site, node, { trackedFiles: checkout.files });
      const toolchain = { node: node.version, packageManager: `${packages.name} ${packages.version}`, why };
      return nodeProject({ checkout, site, packages, toolchain, env });
    },
  };
}
