import { posix } from 'node:path';
import { jvm } from 'drover/toolkit';
import { isMicronautGroup } from './platform.ts';
import { unlessBroken, type Work } from './work.ts';

export interface PomFile {
  file: string;
  text: string;
  pom: jvm.Pom;
}

/** Where Micronaut's versions come from. Only a `parent` defines their properties. `elsewhere` is outside the repository. */
type Source = 'parent' | 'bom' | 'pins' | 'elsewhere';

export const isPom = (file: string): boolean => /(^|\/)(pom|pom-[\w.-]+|[\w.-]+-pom)\.xml$/.test(file);

/** Every POM of the repository that parses. */
export async function readPoms(work: Work): Promise<Map<string, PomFile>> {
  const poms = new Map<string, PomFile>();
  for (const file of work.repo.files.filter(isPom)) {
    const text = await work.peek(file);
    const pom = unlessBroken(() => jvm.readPom(text, file));
    if (pom) poms.set(file, { file, text, pom });
  }
  return poms;
}

/** The POM and its parents in the repository, nearest first. */
export function lineageOf(first: PomFile, poms: ReadonlyMap<string, PomFile>): PomFile[] {
  const lineage = [first];
  for (let child = first; child.pom.parent; ) {
    const { parent } = child.pom;
    const path = posix.join(posix.dirname(child.file), parent.relativePath.replaceAll('\\', '/'));
    const found = [poms.get(path), poms.get(posix.join(path, 'pom.xml')), ...poms.values()].find(
      (one) => one && jvm.nameOf(one.pom) === jvm.nameOf(parent) && !lineage.includes(one),
    );
    if (!found) break;
    lineage.push(found);
    child = found;
  }
  return lineage;
}

export const sectionsOf = (pom: jvm.Pom): jvm.PomSection[] => [pom, ...pom.profiles];

/** Its parent, and each dependency, plugin and processor, wherever it stands. */
export function artifactsOf({ parent, element }: jvm.Pom): jvm.Declared[] {
  const within = (one: jvm.Element): jvm.Element[] =>
    one.children.flatMap((child) => (child.name === 'exclusions' ? [] : [child, ...within(child)]));
  const named = within(element).filter((one) => one !== parent?.element && jvm.textAt(one, 'artifactId'));
  return [...(parent ? [parent] : []), ...named.map(jvm.declared)];
}

export function sourceOf(lineage: readonly PomFile[]): Source {
  const isPlatform = ({ group, artifact }: jvm.Coordinates): boolean =>
    isMicronautGroup(group) && /^micronaut-(parent|bom|platform)$/.test(artifact);
  const artifacts = lineage.flatMap(({ pom }) => artifactsOf(pom));
  const platforms = artifacts.filter(isPlatform);
  if (platforms.length > 0) return platforms.some(({ element }) => element.name === 'parent') ? 'parent' : 'bom';
  const modules = artifacts.filter(({ group, element }) => isMicronautGroup(group) && element.name === 'dependency');
  return modules.some(({ version }) => version) ? 'pins' : 'elsewhere';
}

const propertyIn = (text: string): string | undefined => /^\$\{([^}]+)\}$/.exec(text)?.[1];

export const reference = (property: string): string => `\${${property}}`;

/** Follows references to the value, and names the properties on the way. No value if the repository has none. */
export function resolve(text: string, lineage: readonly PomFile[]): { value?: string; through: string[] } {
  const through: string[] = [];
  let value: string | undefined = text;
  for (let name = propertyIn(text); name; name = propertyIn(value ?? '')) {
    if (through.includes(name)) return { through };
    const wanted = name;
    through.push(wanted);
    value = lineage.flatMap(({ pom }) => sectionsOf(pom).flatMap(({ properties }) => properties.get(wanted) ?? []))[0]
      ?.text;
  }
  return { value, through };
}
