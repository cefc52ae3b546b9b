import type { Repo } from 'drover';
import { jvm } from 'drover/toolkit';
import { dependenciesOf, isLeaf } from '../layout/maven.ts';
import { type Poms, sectionsOf } from '../layout/poms.ts';
import { reportEdits } from './mark.ts';
import { repointed } from './repoint.ts';

/** Takes a module off the frozen copies, and back to their originals, which have moved. */
export async function thaw(repo: Repo, poms: Poms, dir: string): Promise<void> {
  const pom = poms.all.find((each) => each.dir === dir && isLeaf(each));
  if (!pom) return;
  const used = dependenciesOf(poms, pom);
  const copies = [...poms.shapersOf(pom), ...used.map(({ to }) => to)].filter(({ frozen }) => frozen);
  await reportEdits(repo, copies);
  for (const { to, element } of used.filter(({ isLocal }) => !isLocal)) {
    const message = `It takes ${to.artifact} as published, and not from ${to.dir}. Name a version that was built for Micronaut 4.`;
    const line = poms.referencesIn(pom).some((each) => each.element === element)
      ? jvm.lineAt(await repo.read(pom.file), element.outer.start)
      : undefined;
    repo.report({ code: 'published-library', file: pom.file, line, message, needsPerson: true });
  }
  if (copies.length === 0) return;
  const xml = repointed(await repo.read(pom.file), poms, pom, pom.file, (to) => to.frozen && poms.originalOf(to));
  await repo.write(pom.file, xml);
}

export async function removeCopies(repo: Repo, poms: Poms): Promise<void> {
  const copies = poms.all.filter(({ frozen }) => frozen);
  const others = poms.all.filter(({ frozen }) => !frozen);
  const users = others.filter((pom) => poms.referencesIn(pom).some(({ to }) => to.frozen));
  if (users.length > 0) throw new Error(`These still use a frozen copy: ${users.map(({ file }) => file).join(', ')}.`);
  await reportEdits(repo, copies);
  for (const pom of others) {
    const entries = sectionsOf(pom).flatMap(({ modules }) => modules.filter(({ text }) => poms.at(pom, text)?.frozen));
    if (entries.length === 0) continue;
    const xml = await repo.read(pom.file);
    await repo.write(pom.file, jvm.splice(xml, ...entries.map(({ outer }) => jvm.removal(xml, outer))));
  }
  for (const { file, dir, packaging } of copies) await repo.remove(packaging === 'pom' ? file : dir);
}
