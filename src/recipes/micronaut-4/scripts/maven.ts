import { jvm } from 'drover/toolkit';
import { keepProcessorOrder, renameArtifacts, unpinModules, withText } from './maven-coordinates.ts';
import { overrideOld, propertyWishes, raiseVersions } from './maven-versions.ts';
import type { Module } from './modules.ts';
import { isPom, lineageOf, readPoms } from './poms.ts';
import type { Work } from './work.ts';

export async function upgradePoms(work: Work, modules: readonly Module[]): Promise<void> {
  const poms = await readPoms(work);
  const lineages = [...poms.values()]
    .map((pom) => lineageOf(pom, poms))
    .filter((lineage) => lineage.some(({ text }) => text.includes('io.micronaut')));
  for (const module of modules) {
    const { build, kind } = module;
    if (!build || !isPom(build)) continue;
    // A parent may hold only the properties, and never name Micronaut.
    const heirs = lineages.filter((lineage) => lineage.some(({ file }) => file === build));
    if (kind === 'other' || (kind === 'plain' && heirs.length === 0)) continue;
    const wishes = propertyWishes(heirs, work.to);
    await work.edit(
      build,
      (xml) => {
        jvm.readPom(xml, build);
        const unpinned = unpinModules(renameArtifacts(xml, module), module, work.to);
        const raised = raiseVersions(unpinned, work.to, wishes);
        return keepProcessorOrder(overrideOld(withText(module.lineage, raised), work), module);
      },
      /./,
    );
  }
}
