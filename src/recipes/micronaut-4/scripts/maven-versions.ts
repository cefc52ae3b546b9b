import { jvm } from 'drover/toolkit';
import { successorOf } from './coordinates.ts';
import { RELEASES } from './platform.ts';
import { artifactsOf, type PomFile, reference, resolve, sectionsOf } from './poms.ts';
import { agreed, javaWish, kotlinWish, raise, type Wish, wishFor } from './wishes.ts';
import type { Work } from './work.ts';

/** A place that asks for a version, which may be written there or in a property. */
interface Site {
  element: jvm.Element;
  wish: Wish;
}

const LEVEL = /^((jdk|java)\.version|maven\.compiler\.(source|target|release)|kotlin\.compiler\.jvmTarget)$/;
const LEVEL_SETTINGS: Record<string, string[]> = {
  'maven-compiler-plugin': ['source', 'target', 'release'],
  'kotlin-maven-plugin': ['jvmTarget'],
  'gmavenplus-plugin': ['targetBytecode'],
};
/** Under Micronaut's parent, these override what the platform manages. */
const OVERRIDES: Record<string, string> = {
  'micronaut.version': 'io.micronaut.platform:micronaut-platform',
  'logback.version': 'ch.qos.logback:logback-classic',
  'slf4j.version': 'org.slf4j:slf4j-api',
  'snakeyaml.version': 'org.yaml:snakeyaml',
  'jackson.version': 'com.fasterxml.jackson:jackson-bom',
  'netty.version': 'io.netty:netty-bom',
  'junit5.version': 'org.junit:junit-bom',
  'groovy.version': 'org.apache.groovy:groovy',
  'spock.version': 'org.spockframework:spock-core',
  'lombok.version': 'org.projectlombok:lombok',
};

/** Micronaut's own modules are not among them: `unpinModules` moves those. */
export function sitesIn(pom: jvm.Pom, to: string): Site[] {
  const sites = (elements: readonly jvm.Element[], wish: Wish | undefined): Site[] =>
    wish ? elements.map((element) => ({ element, wish })) : [];
  const ofProperty = (name: string): Wish | undefined => {
    if (name === 'release.version') return (level) => (level.includes('.') ? undefined : javaWish(level));
    if (LEVEL.test(name)) return javaWish;
    if (/^kotlin(\.v|V)ersion$/.test(name)) return kotlinWish;
    const [group, artifact] = OVERRIDES[name]?.split(':') ?? [];
    return group && artifact ? wishFor({ group, artifact }, to) : undefined;
  };
  return [
    ...sectionsOf(pom).flatMap(({ properties }) =>
      [...properties].flatMap(([name, one]) => sites([one], ofProperty(name))),
    ),
    ...artifactsOf(pom).flatMap((old) => {
      const artifact = successorOf(old, { declared: [] }) ?? old;
      const settings = (LEVEL_SETTINGS[old.artifact] ?? []).flatMap((name) => jvm.descendants(old.element, name));
      const wish = RELEASES.has(artifact.group) ? undefined : (pluginWish(old) ?? wishFor(artifact, to));
      return [...sites(jvm.all(old.element, 'version'), wish), ...sites(settings, javaWish)];
    }),
  ];
}

/** Older ones cannot read the class files of Java 17, or start Groovy 4. */
function pluginWish({ artifact }: jvm.Coordinates): Wish | undefined {
  if (artifact === 'maven-shade-plugin') return raise('3.3', '3.6.1');
  return artifact === 'gmavenplus-plugin' ? raise('1.13', '4.2.1') : undefined;
}

/** What this POM's properties are asked for, by it and by the POMs that inherit from it. */
export function propertyWishes(lineages: readonly (readonly PomFile[])[], to: string): Map<string, Wish[]> {
  const wishes = new Map<string, Wish[]>();
  const seen = new Set<PomFile>();
  for (const lineage of lineages) {
    for (const file of lineage.filter((one) => !seen.has(one))) {
      seen.add(file);
      for (const { element, wish } of sitesIn(file.pom, to)) {
        for (const name of resolve(element.text, lineage).through)
          wishes.set(name, [...(wishes.get(name) ?? []), wish]);
      }
    }
  }
  return wishes;
}

export function raiseVersions(xml: string, to: string, wishes: ReadonlyMap<string, readonly Wish[]>): string {
  const pom = jvm.readPom(xml);
  const asked = new Map(sitesIn(pom, to).map(({ element, wish }) => [element, [wish]]));
  for (const [name, element] of sectionsOf(pom).flatMap(({ properties }) => [...properties])) {
    asked.set(element, [...(asked.get(element) ?? []), ...(wishes.get(name) ?? [])]);
  }
  const splices = [...asked].flatMap(([element, all]) => {
    const version = agreed(all, element.text);
    return version ? [jvm.textSplice(xml, element, version)] : [];
  });
  return jvm.splice(xml, ...splices);
}

/** A parent that is not the row's may hold an old version that only this POM uses. The POM then gets its own. */
export function overrideOld(lineage: readonly PomFile[], { own, to }: Work): string {
  const [first] = lineage;
  if (!first) throw new Error('A lineage begins with its POM.');
  let xml = first.text;
  for (const [name, wishes] of propertyWishes([lineage], to)) {
    const holder = lineage.find(({ pom }) => pom.properties.has(name));
    const version = agreed(wishes, holder?.pom.properties.get(name)?.text ?? '');
    const isUsed = first.text.includes(reference(name));
    if (holder && version && version !== to && isUsed && !own.includes(holder.file))
      xml = jvm.setPomProperty(xml, name, version);
  }
  return xml;
}
