import { jvm } from 'drover/toolkit';
import { isDropped, successorOf } from './coordinates.ts';
import type { Module } from './modules.ts';
import { RELEASES, type Release } from './platform.ts';
import { artifactsOf, type PomFile, reference, resolve, sectionsOf, sourceOf } from './poms.ts';
import { toMajorOf } from './wishes.ts';

/** What the platform's BOM lacks. */
const UNMANAGED = /^jakarta\.inject:/;

export function renameArtifacts(xml: string, module: Module): string {
  const pom = jvm.readPom(xml);
  const processors = new Set(jvm.pomProcessors(xml).map(({ element }) => element.outer.start));
  const exclusions = jvm.descendants(pom.element, 'exclusion').map(jvm.declared);
  const source = sourceOf(module.lineage);
  const splices = [...artifactsOf(pom), ...exclusions].flatMap((old): jvm.Splice[] => {
    const next = successorOf(old, module, processors.has(old.element.outer.start));
    // An exclusion of `javax` is meant for another library, which still has it.
    if (!next || (old.element.name === 'exclusion' && !old.group.startsWith('io.micronaut'))) return [];
    const isOfJib = old.artifact === 'micronaut-maven-plugin' && old.element.name === 'dependency';
    const values = { groupId: next.group, artifactId: isOfJib ? 'micronaut-maven-jib-integration' : next.artifact };
    const names = Object.entries(values).flatMap(([name, value]) =>
      jvm.all(old.element, name).map((element) => jvm.textSplice(xml, element, value)),
    );
    const [version] = jvm.all(old.element, 'version');
    if (!version || !next.version) return names;
    const isManaged = source !== 'pins' && !UNMANAGED.test(jvm.nameOf(next)) && isPlainDependency(pom, old);
    return [...names, isManaged ? jvm.removal(xml, version.outer) : jvm.textSplice(xml, version, next.version)];
  });
  return jvm.splice(xml, ...splices).replaceAll('>io.micronaut.build.jib.', '>io.micronaut.maven.jib.');
}

/**
 * `micronaut.version` is now the platform's, and no module has that version. So a module's version is left to the
 * platform where it can be, and is otherwise the property that Micronaut's parent has for it.
 */
export function unpinModules(xml: string, module: Module, to: string): string {
  const pom = jvm.readPom(xml);
  const lineage = withText(module.lineage, xml);
  const source = sourceOf(lineage);
  const used: Release[] = [];
  const splices = artifactsOf(pom).flatMap((artifact): jvm.Splice[] => {
    const release = RELEASES.get(artifact.group);
    const [version] = jvm.all(artifact.element, 'version');
    if (!release || !version || isDropped(artifact)) return [];
    const { value, through } = resolve(version.text, lineage);
    const isOwnProperty = through.includes(release.property);
    const isStale =
      !value || value === to || through.includes('micronaut.version') || toMajorOf(release.version)(value);
    if (isOwnProperty) used.push(release);
    if (isOwnProperty || !isStale) return [];
    const isManaged =
      artifact.element.name === 'plugin' ? source === 'parent' : source !== 'pins' && isPlainDependency(pom, artifact);
    if (isManaged) return [jvm.removal(xml, version.outer)];
    used.push(release);
    return [jvm.textSplice(xml, version, reference(release.property))];
  });
  const overrides = sectionsOf(pom).flatMap(({ properties }) =>
    [...RELEASES.values()].flatMap(({ property, version }) => {
      const element = properties.get(property);
      if (
        !element ||
        (!toMajorOf(version)(resolve(element.text, lineage).value ?? '0') &&
          !element.text.includes('{micronaut.version}'))
      )
        return [];
      return [source === 'parent' ? jvm.removal(xml, element.outer) : jvm.textSplice(xml, element, version)];
    }),
  );
  return used.reduce((text, release) => withProperty(text, module, release), jvm.splice(xml, ...splices, ...overrides));
}

/** Defines a release's property, unless a parent does. */
export function withProperty(xml: string, module: Module, { property, version }: Release): string {
  const lineage = withText(module.lineage, xml);
  const isDefined = /parent|elsewhere/.test(sourceOf(lineage)) || resolve(reference(property), lineage).value;
  return isDefined ? xml : jvm.setPomProperty(xml, property, version);
}

/**
 * A list of processors used to replace the parent's, and is now appended to it. Micronaut's would then run before
 * Lombok, and see classes without their accessors.
 */
export function keepProcessorOrder(xml: string, module: Module): string {
  if (sourceOf(module.lineage) !== 'parent') return xml;
  const { plugins, managedPlugins } = jvm.readPom(xml);
  const lists = [...plugins, ...managedPlugins]
    .filter(({ artifact }) => artifact === 'maven-compiler-plugin')
    .flatMap(({ element }) => jvm.descendants(element, 'annotationProcessorPaths'))
    .filter(({ children }) => children.findIndex((one) => jvm.declared(one).artifact === 'micronaut-inject-java') > 0);
  return jvm.splice(
    xml,
    ...lists.flatMap(({ outer, inner }) =>
      inner && !xml.slice(outer.start, inner.start).includes('combine.')
        ? [jvm.insertion(inner.start - 1, ' combine.self="override"')]
        : [],
    ),
  );
}

/** The lineage with the POM as it is now. */
export const withText = ([own, ...parents]: readonly PomFile[], text: string): PomFile[] =>
  own ? [{ file: own.file, text, pom: jvm.readPom(text, own.file) }, ...parents] : [];

const isPlainDependency = (pom: jvm.Pom, { element }: jvm.Declared): boolean =>
  !jvm.textAt(element, 'classifier') &&
  sectionsOf(pom).some(({ dependencies }) => dependencies.some((one) => one.element === element));
