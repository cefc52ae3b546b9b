import { all, descendants, type Element, textAt } from '../formats/xml.ts';
import { addToProject, type Coordinates, coordinateTags, type Declared, declared, nameOf, readPom } from './pom.ts';
import { addAt, addChild, tag } from './xml.ts';

const COMPILER = { group: 'org.apache.maven.plugins', artifact: 'maven-compiler-plugin' };
const KOTLIN = { group: 'org.jetbrains.kotlin', artifact: 'kotlin-maven-plugin' };
const LIST = 'annotationProcessorPaths';

/** Every annotation processor that the POM names, for javac or for kapt. */
export const pomProcessors = (xml: string): Declared[] =>
  descendants(readPom(xml).element, LIST).flatMap(({ children }) => children.map(declared));

/**
 * Adds the processor to each of the POM's lists that lacks it. Where the POM leaves the list to its `parents`,
 * it gets one that appends to theirs. Give a version: kapt, and javac's plugin before 3.12, take none from a BOM.
 */
export function addPomProcessor(xml: string, processor: Coordinates, parents: readonly string[] = []): string {
  const has = (list: Element): boolean => list.children.some((one) => nameOf(declared(one)) === nameOf(processor));
  const inherited = (plugin: Coordinates, place: string, text: string, list?: Element): boolean => {
    if (list && !appends(text, list)) return false;
    const above = parents.flatMap((parent) =>
      listsOf(parent, plugin).flatMap((one) => (one.place === place ? [{ ...one, parent }] : [])),
    );
    for (const one of above) {
      if (has(one.list)) return true;
      if (!appends(one.parent, one.list)) break;
    }
    return false;
  };
  let text = xml;
  for (const plugin of [COMPILER, KOTLIN]) {
    const entry = tag(plugin === KOTLIN ? 'annotationProcessorPath' : 'path', coordinateTags(processor));
    for (let index = 0; index < listsOf(text, plugin).length; index++) {
      const { list, place } = listsOf(text, plugin)[index] ?? {};
      if (!list || place === undefined || has(list) || inherited(plugin, place, text, list)) continue;
      // Maven merges lists by their entries' names, so a new entry is named like its neighbours.
      const [neighbour] = list.children;
      text = addChild(text, list, neighbour ? tag(neighbour.name, coordinateTags(processor)) : entry);
    }
    for (const place of placesLeftToParents(text, plugin, parents)) {
      if (!inherited(plugin, place, text)) text = addList(text, plugin, place, entry);
    }
  }
  return text;
}

/** A place is an execution's id, or empty for the plugin's own configuration. */
function listsOf(xml: string, plugin: Coordinates): { list: Element; place: string }[] {
  const { plugins, managedPlugins } = readPom(xml);
  return [...plugins, ...managedPlugins]
    .filter(({ artifact }) => artifact === plugin.artifact)
    .flatMap(({ element }) => [element, ...all(element, 'executions/execution')])
    .flatMap((holder) =>
      all(holder, `configuration/${LIST}`).map((list) => ({
        list,
        place: holder.name === 'plugin' ? '' : textAt(holder, 'id') || 'default',
      })),
    );
}

function placesLeftToParents(xml: string, plugin: Coordinates, parents: readonly string[]): string[] {
  const placesIn = (text: string, which: Coordinates): string[] => listsOf(text, which).map(({ place }) => place);
  const runsKotlin = [xml, ...parents].some((text) =>
    readPom(text).plugins.some(({ artifact }) => artifact === KOTLIN.artifact),
  );
  const known = (which: Coordinates): string[] => [xml, ...parents].flatMap((text) => placesIn(text, which));
  const usesKapt = runsKotlin && known(KOTLIN).length > 0;
  // Micronaut's own parent has a list for javac, and is not among the files.
  const places = plugin === KOTLIN ? (usesKapt ? known(KOTLIN) : []) : usesKapt ? [] : known(COMPILER);
  if (plugin === COMPILER && !usesKapt && places.length === 0) return [''];
  return [...new Set(places)].filter((place) => !placesIn(xml, plugin).includes(place));
}

function addList(xml: string, plugin: Coordinates, place: string, entry: string): string {
  const list = tag(LIST, [entry]).replace('>', ' combine.children="append">');
  const configuration = tag('configuration', [list]);
  const execution = tag('execution', [tag('id', place), configuration]);
  const own = readPom(xml).plugins.find(({ artifact }) => artifact === plugin.artifact)?.element;
  if (!own) {
    const content = place === '' ? configuration : tag('executions', [execution]);
    return addToProject(xml, 'build/plugins', tag('plugin', [...coordinateTags(plugin), content]));
  }
  const holder = place === '' ? own : all(own, 'executions/execution').find((one) => textAt(one, 'id') === place);
  return holder ? addAt(xml, holder, 'configuration', list) : addAt(xml, own, 'executions', execution);
}

const appends = (xml: string, { outer, inner }: Element): boolean =>
  /combine\.children\s*=\s*["']append/.test(xml.slice(outer.start, inner?.start ?? outer.end));
