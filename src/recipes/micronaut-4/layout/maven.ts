import { jvm } from 'drover/toolkit';
import { inOrder, type Module } from './module.ts';
import { type PomFile, type Poms, type Reference, sectionsOf } from './poms.ts';

const CORE = 'io.micronaut';
const PLATFORM = 'io.micronaut.platform';

export const isLeaf = ({ packaging, frozen }: PomFile): boolean => packaging !== 'pom' && !frozen;

/** The modules that hold code. One that uses a library which must move has to move after it, with or without Micronaut. */
export function mavenModules(poms: Poms): Module[] {
  const modules = inOrder(
    poms.all.filter(isLeaf).map((pom): Module => {
      const used = dependenciesOf(poms, pom);
      return {
        ...{ dir: pom.dir, tool: 'maven', root: poms.rootOf(pom).dir, pending: holdsBack(poms, pom) !== undefined },
        uses: [...new Set(used.map(({ to }) => poms.originalOf(to).dir))],
        builtFrom: used.flatMap(({ to, isLocal }) => (isLocal && !to.frozen ? to.dir : [])),
      };
    }),
  );
  const pending = new Set<string>();
  for (const module of modules) {
    // What is on Micronaut 4 already has nothing to wait for.
    module.pending ||= module.builtFrom.some((dir) => pending.has(dir)) && !isOnPlatform(poms, module);
    if (module.pending) pending.add(module.dir);
  }
  return modules;
}

/** Those on other modules of the repository, with the inherited ones. */
export function dependenciesOf(poms: Poms, pom: PomFile): Reference[] {
  return poms.shapersOf(pom).flatMap((each) => {
    const elements = new Set(
      sectionsOf(each).flatMap(({ dependencies }) => dependencies.map(({ element }) => element)),
    );
    return poms
      .referencesIn(each)
      .filter(
        ({ element, to }) =>
          to !== pom && to.packaging !== 'pom' && (elements.has(element) || /path$/i.test(element.name)),
      );
  });
}

/** Why a module is not on Micronaut 4, if it is not and should be. */
export function holdsBack(poms: Poms, pom: PomFile): string | undefined {
  const shapers = poms.shapersOf(pom);
  const frozen = shapers.flatMap((each) => poms.referencesIn(each)).find(({ to }) => to.frozen);
  if (frozen) return `it uses the frozen copy ${frozen.to.file}`;
  const named = shapers.flatMap(namedBy).map((each) => ({ ...each, version: poms.expand(pom, each.version ?? '') }));
  const old = named.find(
    ({ group, artifact, version }) =>
      group === CORE && (/^micronaut-(parent|bom)$/.test(artifact) || /^[1-3]\./.test(version)),
  );
  if (old) return `it has ${jvm.nameOf(old)} ${old.version}`;
  const isNew = named.some(({ group, version }) => group === PLATFORM || (group === CORE && /^[4-9]\./.test(version)));
  const used = poms.lineageOf(pom).some(({ dependencies }) => dependencies.some(({ group }) => group.startsWith(CORE)));
  return used && !isNew ? 'its version of Micronaut comes from a parent or a BOM outside the repository' : undefined;
}

export const mentionsMicronaut = (pom: PomFile): boolean =>
  [...namedBy(pom).map(({ group }) => group), ...pom.properties.keys()].some((name) => name.includes('micronaut'));

const namedBy = (pom: PomFile): jvm.Declared[] => [
  ...(pom.parent ? [pom.parent] : []),
  ...sectionsOf(pom).flatMap(({ managed, dependencies }) => [...managed, ...dependencies]),
];

function isOnPlatform(poms: Poms, { dir }: Module): boolean {
  const pom = poms.all.find((each) => each.dir === dir && isLeaf(each));
  return (
    pom !== undefined &&
    poms
      .shapersOf(pom)
      .flatMap(namedBy)
      .some(({ group }) => group === PLATFORM)
  );
}
