import { mkdtemp } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { DroverError } from '../../model/errors.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import type { Site } from '../../workspace/site.ts';
import type { NodeToolchains } from '../../workspace/toolchains/index.ts';
import type { Project, WantedToolchain } from '../ecosystem.ts';
import type { Adapter, AdapterOptions, Part, Place } from '../part.ts';
import { chooseNode } from './choose-node.ts';
import { LOCKFILES } from './packages/choose-manager.ts';
import { packageManagers } from './packages/index.ts';
import { readProject } from './packages/project.ts';
import { nodePart } from './part.ts';
import { nodeProject } from './project.ts';

interface NodeAdapter extends Adapter {
  /** The `project` has paths relative to its own folder. */
  openWith(place: Place, wanted: WantedToolchain): Promise<{ project: Project; part: Part }>;
}

export function nodeAdapter({
  cacheDir,
  env,
  fence,
  toolchains,
}: AdapterOptions & { toolchains: NodeToolchains }): NodeAdapter {
  const managers = packageManagers({ cacheDir, env, fenced: fence !== undefined });

  const openWith: NodeAdapter['openWith'] = async ({ checkout, dir, ...place }, wanted) => {
    const { range, why } = await chooseNode(checkout, wanted, dir);
    const node = await toolchains.resolve(range).catch((error) => {
      if (!(error instanceof DroverError)) throw error;
      throw new DroverError(error.code, `${error.message.replace(/\.$/, '')}: ${why}.`, error.next);
    });
    const site = dir === '.' ? place.site : await siteIn(place.site, dir);
    const files = (): string[] => filesIn(checkout, dir);
    const packages = await managers.open(site, node, { trackedFiles: files(), top: checkout.dir });
    const toolchain = { node: node.version, packageManager: `${packages.name} ${packages.version}`, why };
    const project = nodeProject({ files, site, packages, toolchain, env });
    return { project, part: nodePart(project, packages.shell, dir) };
  };

  return { openWith, roots, open: async (place) => (await openWith(place, {})).part };
}

/** Below another, a package with no lockfile of its own is a workspace, a linked folder or a mere marker. */
async function roots(checkout: Checkout, folders: readonly string[]): Promise<string[]> {
  const tracked = new Set(checkout.files);
  const found: string[] = [];
  for (const dir of folders) {
    const parent = found.findLast((other) => other === '.' || dir.startsWith(`${other}/`));
    if (parent !== undefined) {
      if (![...LOCKFILES.keys()].some((file) => tracked.has(posix.join(dir, file)))) continue;
      const above = await readProject(join(checkout.dir, parent), new Set(filesIn(checkout, parent)));
      if (above?.workspaces.some((member) => posix.join(parent, member.dir) === dir)) continue;
    }
    found.push(dir);
  }
  return found;
}

function filesIn({ files }: Checkout, dir: string): string[] {
  return dir === '.' ? files : files.flatMap((file) => (file.startsWith(`${dir}/`) ? file.slice(dir.length + 1) : []));
}

async function siteIn(site: Site, folder: string): Promise<Site> {
  const dir = join(site.dir, folder);
  const scratch = await mkdtemp(join(site.scratch, 'node-'));
  // Paths are checked against these two, and the code of the checkout's other projects can write above both.
  await Promise.all([site.hold(dir), site.hold(scratch)]);
  return { ...site, dir, scratch, run: (argv, options) => site.run(argv, { ...options, cwd: options?.cwd ?? dir }) };
}
