import type { Repo } from 'drover';
import { isSource, targetOf } from 'drover/toolkit';
import { editsToSwitches, untracedImports } from './clean-up-doubts.ts';
import { drift } from './drift.ts';
import { declare, rangeIn, readManifest, workspaceRange } from './manifests.ts';
import { holding, namedOutsideImports } from './mentions.ts';
import { Monolith, type Package } from './monolith.ts';
import type { Settings } from './options.ts';
import { specifierOf, subpathOf } from './parcel.ts';
import { basename, dirname, join, specifierFor, withoutExtension, withPath } from './paths.ts';
import { respecified } from './rewrite-imports.ts';
import { findSwitch } from './switch.ts';
import { stubText } from './switch-text.ts';

/** The files that stand for an original until its clean-up. */
export function remainsOf(monolith: Monolith, file: string): string[] {
  const { index, legacy, flagFile } = findSwitch(monolith, file) ?? {};
  const declaration = file.replace(/\.([cm]?)jsx?$/, '.d.$1ts');
  return [...new Set([file, declaration, index, legacy, flagFile])].filter((path): path is string =>
    monolith.tracked.has(path ?? ''),
  );
}

/** Deletes the old files, their switches and their flag, and has each importer name the package. */
export async function cleanUp(repo: Repo, settings: Settings, files: readonly string[]): Promise<void> {
  const monolith = await Monolith.open(repo, settings);
  const home = monolith.packageFor(files[0] ?? '') as Package;
  const doubts = [
    ...(await editsToSwitches(monolith, files, home)),
    ...(await drift(repo, monolith, files)),
    ...untracedImports(monolith),
  ];
  for (const finding of doubts) repo.report(finding);
  const originals = new Map(files.flatMap((file) => remainsOf(monolith, file).map((path) => [path, file] as const)));

  const importers = await rewriteImporters(repo, monolith, originals, home);
  const range = home.repository ? rangeIn(monolith.manifestOf(files[0] ?? ''), home.name) : workspaceRange(repo);
  const lacking = [...new Set(importers.map((path) => monolith.manifestPathOf(path)))].filter(
    (path) =>
      monolith.manifests.get(path)?.name !== undefined &&
      monolith.manifests.get(path)?.name !== home.name &&
      !rangeIn(monolith.manifests.get(path) ?? {}, home.name),
  );
  for (const path of lacking) await declare(repo, path, 'dependencies', { [home.name]: String(range) });
  if (lacking.length > 0) await repo.refreshLockfile();

  const stubs = new Map<string, string>();
  for (const file of files) {
    const namer = await namedOutsideImports(monolith, file);
    if (!namer && !monolith.found.entries.has(withoutExtension(file))) continue;
    const source = findSwitch(monolith, file)?.legacy ?? file;
    const original = { path: file, text: await repo.read(source), isModule: monolith.isModule(source) };
    stubs.set(file, stubText(original, specifierOf(home.name, subpathOf(monolith, file))));
    const kept = `${namer ?? 'A package.json'} seems to name this path, so a file that passes the package on stays here.`;
    // A package.json that swaps a file is understood, and such a file never moves.
    const maySwap = namer !== undefined && importers.length > 0 && basename(namer) !== 'package.json';
    const doubt =
      maySwap &&
      ({
        message: `${kept} If a build swaps it for another, its importers now pass that by.`,
        risk: 4,
        needsPerson: true,
      } as const);
    repo.report({ code: 'path-kept', file, message: kept, ...doubt });
  }
  for (const path of originals.keys()) await repo.remove(path);
  for (const [file, text] of stubs) await repo.write(file, text);
}

/** Gives the files that changed. A mock is no edge of the graph, so the search is by text. */
async function rewriteImporters(
  repo: Repo,
  monolith: Monolith,
  originals: ReadonlyMap<string, string>,
  home: Package,
): Promise<string[]> {
  const { graph, spelling } = monolith;
  const candidates = new Set(
    [...originals.keys()].flatMap((path) => monolith.importersOf(path).map((each) => each.path)),
  );
  for (const file of new Set(originals.values())) {
    const stem = withoutExtension(file);
    const word = basename(basename(stem) === 'index' ? dirname(stem) : stem);
    for await (const [path] of holding(monolith, word, isSource)) candidates.add(path);
  }
  const declared = home.repository ? {} : Object((await readManifest(repo, join(home.dir, 'package.json'))).exports);
  const changed: string[] = [];
  for (const path of candidates) {
    if (originals.has(path) || !monolith.tracked.has(path)) continue;
    const error = graph.files.get(path)?.facts?.error;
    if (error) {
      repo.report({
        code: 'importer-unparsed',
        file: path,
        risk: 4,
        needsPerson: true,
        message: `It may import what is deleted, and does not parse. ${error}`,
      });
      continue;
    }
    // Text that is not UTF-8 would lose bytes, so the file is read as text only once it is known to change.
    const rewrite = (text: string): string =>
      respecified(path, text, ({ specifier, how }) => {
        const file = originals.get(
          targetOf({ leads: graph.resolve(path, specifier, how === 'require' ? how : 'import') }) ?? '',
        );
        if (!file) return undefined;
        const subpath = subpathOf(monolith, file);
        if (monolith.holderOf(path) !== home) return withPath(specifier, specifierOf(home.name, subpath));
        return specifierFor(path, join(home.dir, declared[`./${withoutExtension(subpath)}`] ?? subpath), spelling);
      });
    const loosely = Buffer.from(await repo.readBytes(path)).toString();
    if (rewrite(loosely) === loosely) continue;
    await repo.write(path, rewrite(await repo.read(path)));
    changed.push(path);
  }
  return changed;
}
