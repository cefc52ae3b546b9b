import { all, type Element, parseXml, textAt } from '../formats/xml.ts';
import { addAt, addChild, insertAfter, insertBefore, setText, tag } from './xml.ts';

export interface Coordinates {
  group: string;
  artifact: string;
  /** None where a BOM or a parent manages it. */
  version?: string;
}

export interface Dependency extends Coordinates {
  /** `compile` by default. */
  scope?: 'compile' | 'runtime' | 'provided' | 'test';
}

/** Coordinates as they are written, with no property filled in. */
export interface Declared extends Coordinates {
  element: Element;
}

/** What a project and a profile can both have. */
export interface PomSection {
  element: Element;
  modules: Element[];
  properties: Map<string, Element>;
  dependencies: Declared[];
  managed: Declared[];
  plugins: Declared[];
  managedPlugins: Declared[];
}

export interface Pom extends PomSection, Coordinates {
  packaging: string;
  /** `relativePath` is `../pom.xml` by default, and empty for `<relativePath/>`. */
  parent?: Declared & { relativePath: string };
  profiles: PomSection[];
}

/** The group and the version are the parent's where the project has none. */
export function readPom(xml: string, file: string = 'pom.xml'): Pom {
  const root = parseXml(xml, file);
  const [parent] = all(root, 'parent').map((element) => ({
    ...declared(element),
    relativePath: all(element, 'relativePath')[0]?.text ?? '../pom.xml',
  }));
  const own = declared(root);
  return {
    ...sectionOf(root),
    group: own.group || (parent?.group ?? ''),
    artifact: own.artifact,
    version: own.version ?? parent?.version,
    packaging: textAt(root, 'packaging') || 'jar',
    parent,
    profiles: all(root, 'profiles/profile').map(sectionOf),
  };
}

export const declared = (element: Element): Declared => ({
  group: textAt(element, 'groupId'),
  artifact: textAt(element, 'artifactId'),
  version: textAt(element, 'version') || undefined,
  element,
});

export const nameOf = ({ group, artifact }: Coordinates): string => `${group}:${artifact}`;

/** The children that name an artifact, for `tag`. */
export const coordinateTags = ({ group, artifact, version }: Coordinates): string[] => [
  tag('groupId', group),
  tag('artifactId', artifact),
  ...(version ? [tag('version', version)] : []),
];

export function setPomProperty(xml: string, name: string, value: string): string {
  const pom = readPom(xml);
  const property = pom.properties.get(name);
  return property ? setText(xml, property, value) : addToProject(xml, 'properties', tag(name, value));
}

/** One that is there already stays, but a scope that is too narrow for the new use is widened. */
export function addPomDependency(xml: string, dependency: Dependency): string {
  const { scope = 'compile' } = dependency;
  const present = readPom(xml).dependencies.find(
    (one) => nameOf(one) === nameOf(dependency) && !textAt(one.element, 'classifier'),
  );
  if (!present) {
    const scopeTag = scope === 'compile' ? undefined : tag('scope', scope);
    return addToProject(xml, 'dependencies', tag('dependency', [...coordinateTags(dependency), scopeTag]));
  }
  const [written] = all(present.element, 'scope');
  if (!written || scope === 'test' || [scope, 'compile', 'provided'].includes(written.text)) return xml;
  return setText(xml, written, written.text === 'test' ? scope : 'compile');
}

/** Maven takes any order, and people expect this one. */
const ORDER = ['properties', 'dependencyManagement', 'dependencies', 'build', 'profiles'];

/** Adds an element at a path such as `build/plugins`. A missing section is made in its usual place. */
export function addToProject(xml: string, path: string, fragment: string): string {
  const root = parseXml(xml, 'pom.xml');
  const steps = path.split('/');
  const [section = ''] = steps;
  if (all(root, section).length > 0) return addAt(xml, root, path, fragment);
  const nested = steps.reduceRight((inner, name) => tag(name, [inner]), fragment);
  const index = root.children.findIndex(({ name }) => ORDER.indexOf(name) > ORDER.indexOf(section));
  const [before, after] = [root.children[index - 1], root.children[index]];
  if (!after) return addChild(xml, root, nested);
  return before ? insertAfter(xml, before, nested) : insertBefore(xml, after, nested);
}

function sectionOf(element: Element): PomSection {
  const plugins = (path: string): Declared[] =>
    all(element, path)
      .map(declared)
      .map((plugin) => ({ ...plugin, group: plugin.group || 'org.apache.maven.plugins' }));
  return {
    element,
    modules: all(element, 'modules/module'),
    properties: new Map(all(element, 'properties').flatMap(({ children }) => children.map((one) => [one.name, one]))),
    dependencies: all(element, 'dependencies/dependency').map(declared),
    managed: all(element, 'dependencyManagement/dependencies/dependency').map(declared),
    plugins: plugins('build/plugins/plugin'),
    managedPlugins: plugins('build/pluginManagement/plugins/plugin'),
  };
}
