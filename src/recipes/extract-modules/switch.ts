import type { Repo } from 'drover';
import { DroverError, isSource, targetOf } from 'drover/toolkit';
import { flagFile, isFlagsModule } from './flags.ts';
import { Manner } from './manner.ts';
import { namedOutsideImports } from './mentions.ts';
import { isAmong } from './module-exports.ts';
import type { Monolith } from './monolith.ts';
import { basename, dirname, extname, join, relativeTo, specifierFor, withoutExtension, withPath } from './paths.ts';
import { respecified } from './rewrite-imports.ts';
import { type Original, stubText, switchText } from './switch-text.ts';

interface Switch {
  index: string;
  legacy: string;
}

const inFolder = (folder: string, file: string): Switch => ({
  index: `${folder}/index${extname(file)}`,
  legacy: `${folder}/legacy${extname(file)}`,
});

const foldersFor = (file: string): string[] => [withoutExtension(file), `${withoutExtension(file)}.switch`];

/** The switch that stands for a file, and the file of its flag. */
export function findSwitch(monolith: Monolith, file: string): (Switch & { flagFile: string }) | undefined {
  const found = foldersFor(file)
    .map((folder) => inFolder(folder, file))
    .find(({ index, legacy }) => monolith.tracked.has(legacy) && monolith.isSwitch(index));
  const links = monolith.graph.files.get(found?.index ?? '')?.links ?? [];
  const flag = links.map(targetOf).find((path) => monolith.isFlagFile(path ?? ''));
  return found && flag ? { ...found, flagFile: flag } : undefined;
}

/** Where the new implementations are. */
interface Moved {
  specifierOf(file: string): string;
  /** The new paths of assets that moved, by their old ones. */
  assets: ReadonlyMap<string, string>;
}

/** Puts the files behind one flag, which starts off. */
export async function writeSwitches(
  repo: Repo,
  monolith: Monolith,
  files: readonly string[],
  flag: string,
  moved: Moved,
): Promise<void> {
  const isTaken = (folder: string): boolean =>
    repo.files.some((path) => `${path}/`.toLowerCase().startsWith(`${folder.toLowerCase()}/`));
  const [first = ''] = files;
  const folders = files.map((file) =>
    inFolder(foldersFor(file).find((folder) => !isTaken(folder)) ?? refuse(file), file),
  );
  const flagFile = join(dirname(folders[0]?.index ?? ''), `flag${extname(first).replace(/x$/, '')}`);
  // The old files of a cycle import each other directly, so that they load in the order that they did.
  const places = new Map([
    ...moved.assets,
    ...files.map((file, index) => [file, folders[index]?.legacy ?? ''] as const),
  ]);
  const originals = await Promise.all(files.map((file) => originalAt(monolith, file, files)));

  for (const [at, original] of originals.entries()) {
    const [file, found] = [original.path, { ...(folders[at] as Switch), flagFile }];
    const texts = textsOf(monolith, original, file, found, flag, moved.specifierOf(file));
    await repo.write(found.legacy, relocated(monolith, original, found.legacy, places));
    await repo.write(found.index, texts.index);
    if (at === 0) await repo.write(flagFile, texts.flag);
    if (await needsFile(monolith, file, found.index)) await repo.write(file, texts.stub);
    else await repo.remove(file);
  }
}

export async function originalAt(monolith: Monolith, path: string, unit: readonly string[]): Promise<Original> {
  return {
    path,
    text: await monolith.repo.read(path),
    isModule: monolith.isModule(path),
    isOwn: isAmong(monolith, path, unit),
  };
}

/** What stands between a file's importers and its two implementations. */
export function textsOf(
  { repo, spelling }: Monolith,
  original: Original,
  file: string,
  { index, legacy, flagFile: flagPath }: Switch & { flagFile: string },
  flag: string,
  moved: string,
): Record<'index' | 'stub' | 'flag', string> {
  const modules = repo.files.filter((path) => isFlagsModule(path) && !path.includes('.d.'));
  const flagsModule = modules.find((path) => path.endsWith('.cjs') === flagPath.endsWith('.cjs')) ?? modules[0] ?? '';
  const from = (path: string, to: string): string => specifierFor(path, to, spelling);
  return {
    index: switchText(original, { moved, flag: from(index, flagPath), legacy: from(index, legacy) }),
    stub: stubText(original, from(file, index)),
    flag: flagFile(new Manner(original.text), flag, from(flagPath, flagsModule), original.isModule),
  };
}

/** A file's text for another place. `places` gives the files that move too. */
export function relocated(
  { graph, spelling }: Monolith,
  { path: file, text }: Original,
  to: string,
  places: ReadonlyMap<string, string>,
): string {
  return respecified(file, text, ({ specifier, how }) => {
    const place = places.get(
      targetOf({ leads: graph.resolve(file, specifier, how === 'require' ? how : 'import') }) ?? '',
    );
    if (place) return withPath(specifier, isSource(place) ? specifierFor(to, place, spelling) : relativeTo(to, place));
    const path = /^(?:.*!)?(\.\.?(?:\/[^?#]*)?)([?#]|$)/.exec(specifier)?.[1];
    const isFolder = /(^|\/)\.{0,2}$/.test(path ?? '');
    return path && withPath(specifier, relativeTo(to, join(dirname(file), path)) + (isFolder ? '/' : ''));
  });
}

function refuse(file: string): never {
  throw new DroverError('folder-taken', `The folders ${foldersFor(file).join(' and ')} both exist.`, 'Rename one.');
}

/** Whether anything that finds the file now would not find a folder of its name. */
async function needsFile(monolith: Monolith, file: string, index: string): Promise<boolean> {
  const stem = withoutExtension(file);
  const isExact = ({ link }: ReturnType<Monolith['importersOf']>[number]): boolean =>
    isSource(link.specifier) || link.specifier.startsWith('#') || Object(link.leads).workspace !== undefined;
  return (
    monolith.spelling !== 'none' ||
    monolith.found.entries.has(stem) ||
    dirname(index) !== stem ||
    basename(stem) === 'index' ||
    monolith.importersOf(file).some(isExact) ||
    monolith.repo.files.some(
      (path) => path !== file && (path.replace(/\.(json|vue)$/, '') === stem || withoutExtension(path) === stem),
    ) ||
    (await namedOutsideImports(monolith, file, { orSpelled: true })) !== undefined
  );
}
