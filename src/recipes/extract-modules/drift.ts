import type { Finding, Repo, RepoReader } from 'drover';
import { getJson, type Link, Origins } from 'drover/toolkit';
import MagicString from 'magic-string';
import { nameOf } from './manner.ts';
import type { Monolith, Package } from './monolith.ts';
import { exportOf, subpathOf } from './parcel.ts';
import { below, dirname, join, shellWords, withoutExtension } from './paths.ts';
import { namedLoadsIn, takenBy } from './rewrite-imports.ts';
import { differenceOf, type Text } from './same-program.ts';
import { findSwitch } from './switch.ts';

/** Only a package in another repository needs a command. */
type Reader = RepoReader & Partial<Pick<Repo, 'run'>>;

/** Somebody may mend one implementation and not the other. */
export async function drift(repo: Reader, monolith: Monolith, files: readonly string[]): Promise<Finding[]> {
  if (!files.every((file) => findSwitch(monolith, file))) return [];
  return (await differencesFromPackage(repo, monolith, files)).map((difference) => ({
    ...{ code: 'implementations-differ', risk: 4, needsPerson: true },
    message: `The two implementations have come to differ. ${difference}`,
  }));
}

/** Holds the monolith's files, behind their switches or not, against the package's. */
export async function differencesFromPackage(
  repo: Reader,
  monolith: Monolith,
  files: readonly string[],
): Promise<string[]> {
  const home = monolith.packageFor(files[0] ?? '') as Package;
  const root = home.repository ? `node_modules/${home.name}` : home.dir;
  // An installed package may lie behind links, which only the sandbox may follow.
  async function read(subpath: string): Promise<Buffer | undefined> {
    const path = join(root, subpath);
    if (!home.repository) return repo.files.includes(path) ? Buffer.from(await repo.readBytes(path)) : undefined;
    const { exitCode, output = '' } = (await repo.run?.(`base64 < ${shellWords([path])}`)) ?? {};
    return exitCode === 0 ? Buffer.from(output, 'base64') : undefined;
  }
  async function counterpartOf(subpath: string): Promise<Text | undefined> {
    const declared = getJson(String(await read('package.json')), ['exports', exportOf(subpath)]);
    const converted = ['.ts', '.tsx', '.mts', '.cts'].map((extension) => withoutExtension(subpath) + extension);
    for (const path of [declared, subpath, ...converted].filter((each) => typeof each === 'string')) {
      const bytes = await read(path);
      if (bytes) return { path: join(root, path), text: bytes.toString() };
    }
    return undefined;
  }

  const differences: string[] = [];
  for (const file of files) {
    const path = findSwitch(monolith, file)?.legacy ?? file;
    const [old, moved] = [{ path, text: await repo.read(path) }, await counterpartOf(subpathOf(monolith, file))];
    const difference = moved && differenceOf(byOrigins(monolith, old, root), byOrigins(monolith, moved, root));
    if (!moved || difference)
      differences.push(moved ? `${moved.path} is not ${path}. ${difference}` : `${home.name} lacks ${file}.`);
  }
  return differences;
}

/** The file with each import named by where it really comes from, which no barrel, switch or move changes. */
function byOrigins(monolith: Monolith, { path, text }: Text, root: string): Text {
  const { graph, packages } = monolith;
  const origins = new Origins(graph);
  const links = graph.files.get(path)?.links;

  function placeOf({ leads, specifier }: Link): string {
    const own = packages.find(({ name }) => specifier.startsWith(`${name}/`));
    if (leads.type !== 'file') {
      return own
        ? below(own.name, specifier)
        : specifier.startsWith('.')
          ? withoutExtension(below(root, join(dirname(path), specifier)))
          : specifier;
    }
    const holder = monolith.holderOf(leads.path);
    if (holder) return withoutExtension(below(holder.dir, leads.path)).replace(/\.constants$/, '');
    const stem = withoutExtension(subpathOf(monolith, leads.path));
    return monolith.roleOf(leads.path) === 'moving' ? dirname(stem).replace(/\.switch$/, '') : stem;
  }

  const edited = new MagicString(text);
  const statements: string[] = [];
  for (const { specifier, node, source, how } of namedLoadsIn(path, text)) {
    const leads = links
      ? graph.resolve(path, specifier, how === 'require' ? how : 'import')
      : ({ type: 'unresolved' } as const);
    const link: Link = { specifier, leads, how: 'import', use: 'value', kind: 'runtime' };
    const taken = takenBy(node);
    if (taken.length === 0) edited.overwrite(source.start, source.end, JSON.stringify(placeOf(link)));
    else edited.overwrite(node.start, node.end, ';');
    for (const { name, as, isType } of taken) {
      if (isType || links?.some((each) => each.specifier === specifier && each.names?.includes(name)) === false)
        continue;
      const origin = origins.of(path, link, name);
      const [verb, from] = [
        node.type === 'ImportDeclaration' ? 'import' : 'export',
        JSON.stringify(placeOf(origin.link)),
      ];
      statements.push(
        origin.name === '*'
          ? `${verb} * as ${as} from ${from};`
          : `${verb} { ${nameOf(origin.name)} as ${nameOf(as)} } from ${from};`,
      );
    }
  }
  return { path, text: `${edited}\n${statements.sort().join('\n')}` };
}
