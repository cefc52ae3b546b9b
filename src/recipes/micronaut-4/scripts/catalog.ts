import { jvm } from 'drover/toolkit';
import { isDropped, successorOf } from './coordinates.ts';
import { accessorOf, wishForLibrary, wishForPlugin } from './gradle-versions.ts';
import type { Module } from './modules.ts';
import { RELEASES } from './platform.ts';
import { agreed, toMajorOf, type Wish } from './wishes.ts';

const REFERENCE = /version\.ref\s*=\s*["'][^"']+["']|version\s*=\s*\{[^}]*\}/;

export function wishOfEntry({ id, group, artifact }: jvm.CatalogEntry, to: string): Wish | undefined {
  if (id) return wishForPlugin(id.text);
  if (!group || !artifact) return undefined;
  const old = { group: group.text, artifact: artifact.text };
  const library = successorOf(old, { declared: [] }) ?? old;
  const release = isDropped(library) ? undefined : RELEASES.get(library.group);
  return release ? toMajorOf(release.version) : wishForLibrary(old, to);
}

/** An entry whose shared version cannot move its way gets a version of its own. */
export function upgradeCatalog(
  file: string,
  text: string,
  module: Pick<Module, 'declared'>,
  to: string,
  ofScripts: ReadonlyMap<string, Wish[]>,
): string {
  const entries = jvm.catalogEntries(file, text);
  const successor = ({ group, artifact }: jvm.CatalogEntry): jvm.Coordinates | undefined =>
    group && artifact && successorOf({ group: group.text, artifact: artifact.text }, module);
  const wishOf = (entry: jvm.CatalogEntry): Wish | undefined => {
    const version = successor(entry)?.version;
    return version ? () => version : wishOfEntry(entry, to);
  };
  const shared = new Map<string, string | undefined>();
  for (const { alias, version } of entries.filter(({ section }) => section === 'versions')) {
    const users = entries.filter(({ ref }) => ref === alias);
    // A script cannot be given a version of its own as an entry can, so it has the first say.
    const asked = ofScripts.get(accessorOf(alias));
    const wishes = asked ?? users.flatMap((one) => wishOf(one) ?? []);
    const hasBystander = !asked && users.some((one) => one.group?.text.startsWith('javax.') && !successor(one));
    // Where the platform shared its version with its modules, the name goes with the platform.
    const next = version && (wishes.some((wish) => wish(version.text) === to) ? to : agreed(wishes, version.text));
    shared.set(alias, hasBystander ? undefined : next);
  }
  const splices = entries.flatMap((entry): jvm.Splice[] => {
    const { section, alias, group, artifact, version, ref } = entry;
    const next = successor(entry);
    const names =
      next && group && artifact
        ? [
            { ...group, text: next.group },
            { ...artifact, text: next.artifact },
          ]
        : [];
    const wanted = section === 'versions' ? shared.get(alias) : version && wishOf(entry)?.(version.text);
    if (!version || !wanted) return names;
    if (!ref) return [...names, { ...version, text: wanted }];
    const found = REFERENCE.exec(text.slice(entry.start, entry.end));
    if (!found || shared.get(ref) === wanted) return names;
    const start = entry.start + found.index;
    return [...names, { start, end: start + found[0].length, text: `version = "${wanted}"` }];
  });
  return jvm.splice(text, ...splices);
}
