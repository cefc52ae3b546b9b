import type { Repo } from 'drover';
import { DroverError, getJson, isTypeScript, setJson } from 'drover/toolkit';
import picomatch from 'picomatch';
import { parseDocument } from 'yaml';
import { FLAGS_MODULE, flagsModule, isFlagsModule, OPENFEATURE } from './flags.ts';
import { declare, OWN_EXPORT, rangeIn, workspaceRange } from './manifests.ts';
import { Manner } from './manner.ts';
import { Monolith, type Package } from './monolith.ts';
import type { Settings } from './options.ts';
import { dirname, isWithin, join, relativeTo } from './paths.ts';

export function isPrepared({ repo, packages, tracked }: Monolith): boolean {
  const isMade = ({ dir, repository }: Package): boolean =>
    Boolean(repository) || tracked.has(join(dir, 'package.json'));
  return packages.every(isMade) && repo.files.some(isFlagsModule);
}

/** Makes the packages and the flags' module, once, so that no later row needs to. */
export async function prepare(repo: Repo, settings: Settings): Promise<void> {
  const monolith = await Monolith.open(repo, settings);
  const files = [...monolith.graph.files.keys()].filter(
    (path) => monolith.roleOf(path) === 'moves' && monolith.graph.files.get(path)?.facts,
  );
  if (files.length === 0) return;
  const homes = new Set([`${monolith.source}/`, ...files].map((path) => monolith.manifestPathOf(path)));
  const own = monolith.packages.filter(({ repository }) => !repository);
  let changed = false;
  for (const each of own) changed = (await makePackage(repo, monolith, each)) || changed;
  for (const home of homes) {
    const wanted = [
      ...own.map(({ name }) => [name, workspaceRange(repo)] as const),
      ...(home === [...homes][0] ? Object.entries(OPENFEATURE) : []),
    ];
    const missing = wanted.filter(([name]) => !rangeIn(monolith.manifests.get(home) ?? {}, name));
    changed = (await declare(repo, home, 'dependencies', Object.fromEntries(missing))) || changed;
  }
  if (!repo.files.some(isFlagsModule)) await writeFlagsModules(repo, monolith, files);
  if (changed) await repo.refreshLockfile();
}

async function makePackage(repo: Repo, monolith: Monolith, { name, dir }: Package): Promise<boolean> {
  const path = join(dir, 'package.json');
  const present = monolith.manifests.get(path);
  if (present && present.name !== name) {
    throw new DroverError(
      'package-taken',
      `${path} is of ${present.name}, and not of ${name}.`,
      'Give the package another `dir`.',
    );
  }
  if (isWithin(dir, `${monolith.source}/`))
    throw new DroverError('package-taken', `${dir} holds the monolith.`, 'Give the package another `dir`.');
  const joined = await joinWorkspaces(repo, dir);
  if (present) return joined;
  const { type, sideEffects, license, private: isPrivate } = monolith.manifestOf(`${monolith.source}/`);
  const manifest = {
    ...{ name, version: '0.0.0', private: isPrivate, license, type },
    ...{ sideEffects: sideEffects === false ? false : undefined, exports: { [OWN_EXPORT]: OWN_EXPORT } },
  };
  const indent = /\n([ \t]+)"/.exec(await repo.read('package.json'))?.[1] ?? '  ';
  await repo.write(path, `${JSON.stringify(manifest, null, indent)}\n`);
  // Class fields, decorators and JSX compile by the nearest tsconfig, and must compile as they did.
  const tsconfig = [
    join(dirname(monolith.manifestPathOf(`${monolith.source}/`)), 'tsconfig.json'),
    'tsconfig.json',
  ].find((each) => monolith.tracked.has(each));
  if (tsconfig) {
    const own = {
      extends: relativeTo(path, tsconfig),
      compilerOptions: { rootDir: relativeTo(path, '.') },
      include: ['**/*'],
    };
    await repo.write(
      join(dir, 'tsconfig.json'),
      `${JSON.stringify(own, null, indent).replace(/\[\s+("\S+")\s+\]/, '[$1]')}\n`,
    );
  }
  if (!isPrivate) {
    const message = `The monolith is not private. If it is published, ${name} must now be published with it.`;
    repo.report({ code: 'published-monolith', file: 'package.json', message, risk: 2 });
  }
  return true;
}

async function joinWorkspaces(repo: Repo, dir: string): Promise<boolean> {
  const covers = (globs: unknown): boolean =>
    Array.isArray(globs) &&
    globs.some((glob) => !glob.startsWith('!') && picomatch.isMatch(dir, glob.replace(/^\.\/|\/$/g, '') || '.'));
  if (repo.files.some((path) => /^pnpm-(lock|workspace)\.yaml$/.test(path))) {
    const file = 'pnpm-workspace.yaml';
    const document = parseDocument(repo.files.includes(file) ? await repo.read(file) : '');
    const globs: unknown = document.toJS()?.packages;
    if (covers(globs)) return false;
    if (globs) document.addIn(['packages'], dir);
    else document.set('packages', [dir]);
    await repo.write(file, String(document));
    return true;
  }
  // An npm that knows no workspaces would look for the package in the registry, where anybody may have put one.
  const lock = repo.files.includes('package-lock.json') ? await repo.read('package-lock.json') : undefined;
  if (
    !repo.files.includes('yarn.lock') &&
    (/"lockfileVersion":\s*1\b/.test(lock ?? '') || Number.parseInt(repo.node, 10) < 15)
  ) {
    throw new DroverError(
      'no-workspaces',
      'The repository uses npm 6 or older, which has no workspaces.',
      'Move it to npm 7 or newer.',
    );
  }
  const text = await repo.read('package.json');
  const present = getJson(text, ['workspaces']);
  const field = present && !Array.isArray(present) ? ['workspaces', 'packages'] : ['workspaces'];
  const globs = (getJson(text, field) ?? []) as string[];
  if (!covers(globs)) await repo.write('package.json', setJson(text, field, [...globs, dir]));
  return !covers(globs);
}

/** One in the form that most files have, and one more for CommonJS where that cannot load the first. */
async function writeFlagsModules(repo: Repo, monolith: Monolith, files: readonly string[]): Promise<void> {
  const most = (holds: (path: string) => boolean): boolean => files.filter(holds).length * 2 > files.length;
  const manner = new Manner(
    (await Promise.all(files.slice(0, 20).map((path) => repo.readBytes(path))))
      .map((bytes) => new TextDecoder().decode(bytes))
      .join(''),
  );
  const path = join(monolith.source, FLAGS_MODULE);
  const typed = most(isTypeScript);
  const isModule = typed || monolith.manifestOf(path).type === 'module' || most((each) => monolith.isModule(each));
  const extension = typed ? '.ts' : most((each) => each.endsWith('.mjs')) ? '.mjs' : '.js';
  await repo.write(path + extension, flagsModule(manner, { isModule, typed }));
  if (!typed && files.some(isTypeScript)) {
    await repo.write(`${path}.d.ts`, manner.file('export function isOn(flag: string, percent: number): boolean;'));
  }
  if (isModule && files.some((each) => each.endsWith('.cjs'))) {
    await repo.write(`${path}.cjs`, flagsModule(manner, { isModule: false, typed: false }));
  }
}
