import { jvm } from 'drover/toolkit';
import { upgradeCatalog } from './catalog.ts';
import { renameInScript } from './gradle-coordinates.ts';
import {
  accessorOf,
  raiseInScript,
  type Site,
  sitesIn,
  variableIn,
  variableSplices,
  variableWishes,
} from './gradle-versions.ts';
import { isScript, type Module } from './modules.ts';
import { toMajorOf } from './wishes.ts';
import { unlessBroken, type Work } from './work.ts';

export const isCatalog = (file: string): boolean => file.endsWith('.versions.toml');
const isProperties = (file: string): boolean => /(^|\/)gradle\.properties$/.test(file);

/** The values that the repository gives each variable, in any script, catalog or gradle.properties. */
export async function gradleVariables(work: Work): Promise<Map<string, string[]>> {
  const values = new Map<string, string[]>();
  const add = (name: string, value: string): unknown => values.set(name, [...(values.get(name) ?? []), value]);
  for (const file of work.repo.files.filter((one) => isScript(one) || isProperties(one))) {
    const text = (await work.peek(file)).replace(/^\uFEFF/, ' ');
    const live = isScript(file) ? (unlessBroken(() => jvm.tokensOf(file, text).uncommented) ?? '') : text;
    for (const { variable, value } of jvm.variablesIn(file, live)) add(variable, value);
  }
  for (const file of work.repo.files.filter(isCatalog)) {
    const text = await work.peek(file);
    for (const { section, alias, version } of unlessBroken(() => jvm.catalogEntries(file, text)) ?? []) {
      if (section === 'versions' && version) add(accessorOf(alias), version.text);
    }
  }
  return values;
}

export async function upgradeGradle(work: Work, modules: readonly Module[]): Promise<void> {
  const sites: Site[] = [];
  let hasMicronaut = false;
  for (const file of work.repo.files.filter((one) => isScript(one) || isCatalog(one))) {
    const text = await work.peek(file);
    hasMicronaut ||= text.includes('io.micronaut');
    if (isScript(file)) sites.push(...(unlessBroken(() => sitesIn(file, text, work.to)) ?? []));
  }
  if (!hasMicronaut) return;
  const wishes = variableWishes(sites, work.to);
  const variables = await gradleVariables(work);
  const isStale = (version: string, floor: string): boolean => {
    const name = variableIn(version);
    const values = name ? (variables.get(name) ?? ['0']) : [version];
    return values.some((value) => (name && value === work.to) || toMajorOf(floor)(value));
  };
  const declared = modules.flatMap((module) => module.declared);
  // The root and the convention plugins often name no framework, and hold the versions for those that do.
  for (const module of modules.filter(({ kind }) => kind !== 'other')) {
    for (const file of module.files) {
      if (isCatalog(file)) await work.edit(file, (text) => upgradeCatalog(file, text, { declared }, work.to, wishes));
      if (isProperties(file)) await work.edit(file, (text) => jvm.splice(text, ...variableSplices(file, text, wishes)));
      if (!isScript(file)) continue;
      // A plain library keeps `javax` in its sources, so it must keep the jars too.
      const keepsJavax = module.kind === 'plain' && module.files.some((one) => /\.(java|kt|groovy)$/.test(one));
      if (keepsJavax && !(await work.peek(file)).includes('micronaut')) continue;
      await work.edit(
        file,
        (text) => raiseInScript(file, renameInScript(file, text, module, isStale), work.to, wishes),
        /./,
      );
    }
  }
}
