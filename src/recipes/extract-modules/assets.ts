import { isSource, isStylesheet, targetOf } from 'drover/toolkit';
import { holding } from './mentions.ts';
import type { Monolith } from './monolith.ts';
import { basename, isWithin } from './paths.ts';

const REFERS_ELSEWHERE =
  /@(?:import|use|forward)\s+(?:url\()?['"]?(?![~/@'"]|sass:|https?:)|url\(\s*['"]?(?![/#'"]|data:|https?:|var\()|\bfrom\s+['"]\./;

/**
 * The assets that can move with these files, because nothing else uses them. None is ever copied: a second stylesheet
 * would change the cascade, and a second JSON file would split its state.
 */
export async function ownAssets(monolith: Monolith, files: readonly string[]): Promise<Set<string>> {
  const { graph, repo, source, tracked, found } = monolith;
  const imported = files.flatMap((file) => graph.files.get(file)?.links.flatMap((link) => targetOf(link) ?? []) ?? []);
  const own = new Set<string>();
  for (const asset of new Set(
    imported.filter((path) => !isSource(path) && tracked.has(path) && isWithin(source, path)),
  )) {
    const isShared = monolith.importersOf(asset).some(({ path }) => !files.includes(path));
    // Components have imports of their own, which the graph does not read.
    const isPlaced =
      /(^|\/)package\.json$|\.(vue|svelte|astro|mdx)$/.test(asset) ||
      found.isInLoadedFolder(asset) ||
      monolith.holderOf(asset);
    if (isShared || isPlaced) continue;
    if (isStylesheet(asset) && REFERS_ELSEWHERE.test(Buffer.from(await repo.readBytes(asset)).toString())) continue;
    // Sass leaves out the underscore and the extension.
    const isSass = /\.(s[ac]ss|less)$/.test(asset);
    const name = isSass ? basename(asset).replace(/^_|\.\w+$/g, '') : basename(asset);
    const namers = holding(
      monolith,
      name,
      (path) => path !== asset && !files.includes(path) && (!isSass || isStylesheet(path)),
    );
    if ((await namers.next()).done) own.add(asset);
  }
  return own;
}
