import type { Repo } from 'drover';
import { DroverError, isSource, targetOf } from 'drover/toolkit';
import { flagFile, isFlagsModule } from './flags.ts';
import { Manner } from './manner.ts';
import { namedOutsideImports } from './mentions.ts';
import type { Monolith } from './monolith.ts';
import { basename, dirname, extname, join, relativeTo, specifierFor, withoutExtension, withPath } from './paths.ts';
import { respecified } from './rewrite-imports.ts';
import { stubText, switchText } from './switch-text.ts';

export interface Switch {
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

/** Puts the files behind one flag, which starts off. `moved` gives the specifier of each one's new implementation. */
export async function writeSwitches(
  repo: Repo,
  monolith: Monolith,
  files: readonly string[],
  flag: string,
  moved: (file: string) => string,
): Promise<string> {
  const { graph, spelling } = monolith;
  const isTaken = (folder: string): boolean =>
    repo.files.some((path) => `${path}/`.toLowerCase().startsWith(`${folder.toLowerCase()}/`));
  const switches = new Map(
    files.map((file) => [file, inFolder(foldersFor(file).find((folder) => !isTaken(folder)) ?? refuse(file), file)]),
  );
  const [first = ''] = files;
  const flagPath = join(dirname(switches.get(first)?.index ?? ''), `flag${extname(first).replace(/x$/, '')}`);

  for (const [file, { index, legacy }] of switches) {
    const original = { path: file, text: await repo.read(file), isModule: monolith.isModule(file) };
    // The old files of a cycle import each other directly, so that they load in the order that they did.
    const rerouted = respecified(file, original.text, ({ specifier, how }) => {
      const twin = switches.get(
        targetOf({ leads: graph.resolve(file, specifier, how === 'require' ? how : 'import') }) ?? '',
      );
      if (twin) return withPath(specifier, specifierFor(legacy, twin.legacy, spelling));
      const path = /^(?:.*!)?(\.\.?(?:\/[^?#]*)?)([?#]|$)/.exec(specifier)?.[1];
      return (
        path &&
        withPath(
          specifier,
          relativeTo(legacy, join(dirname(file), path)) + (path.endsWith('/') || /(^|\/)\.\.?$/.test(path) ? '/' : ''),
        )
      );
    });
    await repo.write(legacy, rerouted);
    const to = {
      flag: specifierFor(index, flagPath, spelling),
      legacy: specifierFor(index, legacy, spelling),
      moved: moved(file),
    };
    await repo.write(index, switchText(original, to));
    if (await needsFile(monolith, file, index))
      await repo.write(file, stubText(original, specifierFor(file, index, spelling)));
    else await repo.remove(file);
  }
  const modules = repo.files.filter((path) => isFlagsModule(path) && !path.includes('.d.'));
  const flagsModule = modules.find((path) => path.endsWith('.cjs') === first.endsWith('.cjs')) ?? modules[0] ?? '';
  const manner = new Manner(await repo.read(switches.get(first)?.legacy ?? ''));
  await repo.write(
    flagPath,
    flagFile(manner, flag, specifierFor(flagPath, flagsModule, spelling), monolith.isModule(first)),
  );
  return flagPath;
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
    dirname(index) !== stem ||
    basename(stem) === 'index' ||
    monolith.importersOf(file).some(isExact) ||
    monolith.repo.files.some(
      (path) => path !== file && (path.replace(/\.(json|vue)$/, '') === stem || withoutExtension(path) === stem),
    ) ||
    (await namedOutsideImports(monolith, file, { orSpelled: true })) !== undefined
  );
}
