import type { Finding } from 'drover';
import { DroverError, isSource, type Resolution } from 'drover/toolkit';
import { rangeIn, workspaceRange } from './manifests.ts';
import type { Monolith, Package } from './monolith.ts';
import {
  below,
  dirname,
  extname,
  isWithin,
  join,
  relativeTo,
  specifierFor,
  withoutExtension,
  withPath,
} from './paths.ts';
import { type NamedLoad, type Route, seenThrough } from './rewrite-imports.ts';

/** All that goes into a package for one row. Paths are from the package's folder. */
export interface Parcel {
  package: string;
  modules: { path: string; text: string }[];
  /** Assets and declaration files, in base64. */
  others: { path: string; content: string }[];
  dependencies: Record<string, string>;
  type?: unknown;
}

export interface Packed {
  parcel: Parcel;
  home: Package;
  /** The constants that must move too, by their file. */
  constants: Map<string, Set<string>>;
  /** Whether an import was followed past the file that it names. */
  seesThrough: boolean;
  /** What the copies load, as files of this repository. */
  loads: Set<string>;
  findings: Finding[];
}

export const subpathOf = ({ source }: Monolith, file: string): string =>
  isWithin(source, file) ? below(source, file) : `assets/${file}`;

export const exportOf = (subpath: string): string => `./${withoutExtension(subpath)}`;

export const specifierOf = (name: string, subpath: string): string => name + exportOf(subpath).slice(1);

export const constantsFileOf = (monolith: Monolith, file: string): string =>
  `${withoutExtension(subpathOf(monolith, file))}.constants${extname(file).replace(/x$/, '')}`;

/** Copies files as their package will hold them. `movingAssets` go with them, and any other asset stays. */
export async function pack(
  monolith: Monolith,
  files: readonly string[],
  movingAssets: ReadonlySet<string> = new Set(),
): Promise<Packed> {
  const { repo, graph, tracked, spelling } = monolith;
  const [first = ''] = files;
  const home = monolith.packageFor(first);
  if (!home) throw new DroverError('no-package', `No package takes ${first}.`, 'Correct `packages`.');
  const parcel: Parcel = {
    package: home.name,
    modules: [],
    others: [],
    dependencies: {},
    type: monolith.manifestOf(first).type,
  };
  const packed: Packed = {
    parcel,
    home,
    constants: new Map(),
    seesThrough: false,
    loads: new Set(),
    findings: [],
  };
  const destinationOf = (file: string): string => join(home.dir, subpathOf(monolith, file));
  const assets = new Set<string>();

  function dependOn(name: string, by: string, asType: boolean): void {
    if (name === home?.name) return;
    const declared = (each: string): string | undefined =>
      rangeIn(monolith.manifestOf(by), each) ?? rangeIn(monolith.manifestOf(''), each);
    const range =
      declared(name) ??
      (monolith.packages.some((each) => each.name === name && !each.repository) ? workspaceRange(repo) : undefined);
    const [, protocol, folder] = /^(file:|link:|portal:)(.*)/.exec(range ?? '') ?? [];
    if (range)
      parcel.dependencies[name] = folder
        ? protocol +
          relativeTo(join(`${home?.dir}`, 'package.json'), join(dirname(monolith.manifestPathOf(by)), folder))
        : range;
    else if (!asType)
      packed.findings.push({
        code: 'undeclared-dependency',
        file: by,
        risk: 2,
        message: `No package.json declares ${name}, so the package cannot.`,
      });
  }

  function leadTo(leads: Resolution, load: NamedLoad, by: string, to: string, asType: boolean): string {
    const { specifier } = load;
    if (leads.type === 'package') dependOn(leads.name, by, asType);
    if (leads.type !== 'file')
      return specifier.startsWith('.') ? relativeTo(to, join(dirname(by), specifier)) : specifier;
    const { path, workspace } = leads;
    const holder = monolith.holderOf(path);
    const near = (target: string): string =>
      withPath(specifier, isSource(target) ? specifierFor(to, target, spelling) : relativeTo(to, target));
    if (!asType) packed.loads.add(path);
    if (files.includes(path)) return near(destinationOf(path));
    if (holder === home) return near(path);
    if (holder || (workspace && monolith.roleOf(path) === 'packaged')) {
      dependOn(holder?.name ?? String(workspace), by, asType);
      return holder ? specifierOf(holder.name, below(holder.dir, path)) : specifier;
    }
    if (movingAssets.has(path) || (home?.repository && !isSource(path) && tracked.has(path))) {
      assets.add(path);
      return near(destinationOf(path));
    }
    const message = `The package still takes ${asType ? 'types from ' : ''}${path} in the monolith.`;
    packed.findings.push({ code: 'reaches-back', file: by, message, risk: asType ? undefined : 2 });
    return near(path);
  }

  async function copy(file: string): Promise<string> {
    const to = destinationOf(file);
    const route: Route = (load, origin, asType = false) => {
      if (!origin)
        return leadTo(
          graph.resolve(file, load.specifier, load.how === 'require' ? 'require' : 'import'),
          load,
          file,
          to,
          asType,
        );
      const { link, by, name, constant } = origin;
      packed.seesThrough ||= by !== file || constant === true;
      if (!constant || link.leads.type !== 'file' || files.includes(link.leads.path) || home?.repository) {
        return leadTo(link.leads, { ...load, specifier: link.specifier }, by, to, false);
      }
      packed.constants.set(link.leads.path, new Set([...(packed.constants.get(link.leads.path) ?? []), name]));
      return specifierFor(to, join(`${home?.dir}`, constantsFileOf(monolith, link.leads.path)), spelling);
    };
    return seenThrough(monolith, file, await repo.read(file), route);
  }

  for (const file of files) {
    parcel.modules.push({ path: subpathOf(monolith, file), text: await copy(file) });
    const declaration = file.replace(/\.([cm]?)jsx?$/, '.d.$1ts');
    if (declaration === file || !tracked.has(declaration)) continue;
    parcel.others.push({
      path: subpathOf(monolith, declaration),
      content: Buffer.from(await copy(declaration)).toString('base64'),
    });
  }
  for (const asset of assets) {
    const bytes = Buffer.from(await repo.readBytes(asset));
    parcel.others.push({ path: subpathOf(monolith, asset), content: bytes.toString('base64') });
    if (!home.repository) continue;
    const message = 'The package gets a copy, and the monolith keeps its own, so both may load.';
    packed.findings.push({ code: 'asset-copied', file: asset, risk: 3, needsPerson: true, message });
  }
  return packed;
}
