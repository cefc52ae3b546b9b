import type { Repo } from 'drover';
import { DroverError, hasAgent, isDeclaration, isTypeScript, programOf, walk } from 'drover/toolkit';
import { declare, declareExports, rangeIn, readManifest } from './manifests.ts';
import type { Settings } from './options.ts';
import { exportOf, type Parcel } from './parcel.ts';
import { dirname, join, withoutExtension } from './paths.ts';
import { respecified } from './rewrite-imports.ts';
import type { Text } from './same-program.ts';

/** A module in its package. `copy` is what it must stay the same program as. */
export interface Delivered {
  path: string;
  copy: Text;
  converts: boolean;
}

/** Writes a parcel into its package, and declares its exports and dependencies. What is to be converted gets its new name. */
export async function deliver(
  repo: Repo,
  settings: Settings,
  parcel: Parcel,
  dir: string,
  moreExports: Record<string, string> = {},
): Promise<Delivered[]> {
  const manifestPath = join(dir, 'package.json');
  const manifest = repo.files.includes(manifestPath) ? await readManifest(repo, manifestPath) : {};
  if (manifest.name !== parcel.package) {
    throw new DroverError(
      'package-missing',
      `${manifestPath} is not the manifest of ${parcel.package}.`,
      'Make the package, or correct its `dir`.',
    );
  }
  if (
    (manifest.type === 'module') !== (parcel.type === 'module') &&
    parcel.modules.some(({ path }) => /\.[jt]sx?$/.test(path))
  ) {
    throw new DroverError(
      'package-type',
      `${manifestPath} and the monolith differ in "type", so the file would load otherwise.`,
      'Give it a package of its own type.',
    );
  }
  const converts = await mayConvert(repo, settings, manifestPath, parcel);
  const finalPath = ({ path, text }: Text): string =>
    converts && !isTypeScript(path) ? typeScriptPathOf(path, text) : path;
  const spellsTypeScript =
    converts &&
    repo.files.includes('tsconfig.json') &&
    /"(allowImportingTsExtensions|rewriteRelativeImportExtensions)"\s*:\s*true/.test(await repo.read('tsconfig.json'));

  const delivered: Delivered[] = [];
  for (const module of parcel.modules) {
    const path = join(dir, finalPath(module));
    const twin = repo.files.find((each) => withoutExtension(each) === withoutExtension(path));
    if (twin)
      throw new DroverError(
        'package-taken',
        `${twin} exists already.`,
        'Rename it, or leave this file out with `exclude`.',
      );
    const text = respecified(module.path, module.text, ({ specifier }) => {
      const member =
        spellsTypeScript && parcel.modules.find((each) => each.path === join(dirname(module.path), specifier));
      return member
        ? withoutExtension(specifier) + finalPath(member).slice(withoutExtension(member.path).length)
        : undefined;
    });
    await repo.write(path, text);
    delivered.push({ path, copy: { path: module.path, text }, converts: finalPath(module) !== module.path });
  }
  for (const { path, content } of parcel.others) {
    if (converts && isDeclaration(path)) continue;
    const [target, bytes] = [join(dir, path), Buffer.from(content, 'base64')];
    if (repo.files.includes(target) && !bytes.equals(await repo.readBytes(target))) {
      throw new DroverError(
        'package-taken',
        `${target} exists already, and differs from the monolith's.`,
        'Make the two agree.',
      );
    }
    await repo.write(target, bytes);
  }
  const exports = parcel.modules.map((module) => [exportOf(module.path), `./${finalPath(module)}`]);
  await declareExports(repo, manifestPath, { ...Object.fromEntries(exports), ...moreExports });
  const missing = Object.entries(parcel.dependencies).filter(([name]) => !rangeIn(manifest, name));
  if (await declare(repo, manifestPath, 'dependencies', Object.fromEntries(missing))) await repo.refreshLockfile();
  return delivered;
}

async function mayConvert(
  repo: Repo,
  { convert, commands }: Settings,
  manifestPath: string,
  { modules }: Parcel,
): Promise<boolean> {
  if (convert === false || !hasAgent(repo) || modules.every(({ path }) => isTypeScript(path))) return false;
  const manifests = await Promise.all(
    ['package.json', manifestPath].filter((path) => repo.files.includes(path)).map((path) => readManifest(repo, path)),
  );
  if (commands.types || manifests.some((manifest) => rangeIn(manifest, 'typescript'))) return true;
  repo.report({
    code: 'not-converted',
    message: 'The repository does not depend on typescript, so the file stays JavaScript.',
  });
  return false;
}

function typeScriptPathOf(path: string, text: string): string {
  let hasJsx = false;
  walk(programOf(path, text), ({ type }) => {
    hasJsx ||= type.startsWith('JSX');
  });
  return path.replace(/\.([cm]?)js(x?)$/, (_, kind, x) => `.${kind}ts${!kind && (x || hasJsx) ? 'x' : ''}`);
}
