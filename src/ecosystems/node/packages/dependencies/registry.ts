import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import semver from 'semver';
import { DroverError } from '../../../../model/errors.ts';
import { shellQuoted } from '../../../../model/shell-word.ts';
import { readTextInside } from '../../../checkout-files.ts';
import type { PackageFile, Release } from '../../../dependencies.ts';
import { withPrivateFolder } from '../../../private-folder.ts';
import { parseManifest } from '../manifest.ts';
import { unconfigured } from '../programs.ts';
import { planRoute } from '../route.ts';
import type { Session } from '../session.ts';
import { redact, renderNpmrc, secrets } from '../settings/npmrc.ts';
import { filesNamedBy } from '../settings/user.ts';
import { commandOf } from '../shell.ts';
import { sourcesIn } from './sources.ts';

/** Names come from packages, and npm would take anything else for a flag, a path or a git address. */
const PACKAGE_NAME = /^(@\w[\w.~-]*\/)?\w[\w.~-]*$/;
const FIELDS = ['name', 'version', 'dependencies', 'optionalDependencies', 'engines'];

export const isPackageName = (name: string): boolean => PACKAGE_NAME.test(name) && !/\.(tgz|tar(\.gz)?)$/.test(name);

export function checkName(name: string): void {
  if (!isPackageName(name)) throw new Error(`"${name}" names no package.`);
}

export async function releasesOf(session: Session, name: string): Promise<Release[]> {
  checkName(name);
  // npm takes `*` to mean the latest version alone.
  const answer = await npmAnswer(session, ['view', `${name}@>=0.0.1`, ...FIELDS]);
  const releases = [answer].flat().flatMap((entry): Release[] => {
    const manifest = parseManifest(Buffer.from(JSON.stringify(entry)), name);
    const version = semver.valid(manifest.version);
    const dependencies = { ...manifest.dependencies, ...manifest.optionalDependencies };
    return version ? [{ name, version, dependencies, engine: manifest.engines.node }] : [];
  });
  return releases.sort((a, b) => semver.compare(a.version, b.version));
}

/** Unpacks one version away from the checkout, without what it depends on, for as long as `read` takes. */
export function withPublished<Result>(
  session: Session,
  { name, version }: Pick<Release, 'name' | 'version'>,
  read: (folder: string) => Promise<Result>,
): Promise<Result> {
  checkName(name);
  if (!semver.valid(version)) throw new Error(`"${version}" is no version of ${name}.`);
  return withPrivateFolder(session.cacheDir, async (folder) => {
    const [home, unpacked] = [join(folder, 'home'), join(folder, 'unpacked')];
    await Promise.all([mkdir(home), mkdir(unpacked)]);
    await askNpm(session, home, ['pack', `${name}@${version}`]);
    const archive = join(home, (await readdir(home)).find((file) => file.endsWith('.tgz')) ?? '');
    const { exitCode } = await session.site.run(
      ['tar', '-xzf', archive, '--strip-components=1', '--no-same-owner', '--no-same-permissions'],
      { cwd: unpacked, readOnly: [archive], writable: [unpacked] },
    );
    if (exitCode !== 0) throw new Error(`${name}@${version} could not be unpacked.`);
    return read(unpacked);
  });
}

export function publishedSources(session: Session, release: Release): Promise<PackageFile[]> {
  return withPublished(session, release, async (unpacked) => {
    const files: PackageFile[] = [];
    for await (const file of sourcesIn(unpacked)) files.push(file);
    return files;
  });
}

/** What an npm command prints as JSON, in a project with this manifest. */
export function npmAnswer(session: Session, args: readonly string[], manifest: object = {}): Promise<unknown> {
  return withPrivateFolder(session.cacheDir, async (home) => {
    await askNpm(session, home, args, manifest);
    return JSON.parse((await readTextInside(home, 'answer.json'))?.trim() || '[]');
  });
}

/** npm answers for every manager, under the settings that a download would have. It runs outside the project. */
async function askNpm(session: Session, home: string, args: readonly string[], manifest: object = {}): Promise<void> {
  const { cacheDir, site, node, tools, shell } = session;
  const { user, project, reach } = await planRoute(session, undefined, {});
  const hidden = secrets();
  const cache = join(cacheDir, 'packages', 'npm');
  await mkdir(cache, { recursive: true });
  await writeFile(join(home, '.npmrc'), renderNpmrc({ ...user.settings, ...project }, hidden));
  await writeFile(join(home, 'package.json'), JSON.stringify(manifest));
  const flags = ['--json', '--ignore-scripts', '--loglevel=error', `--cache=${cache}`, `--logs-dir=${home}`];
  const command = [...commandOf(tools.npm, node), ...args, ...flags].map(shellQuoted).join(' ');
  // The answer may be longer than any output that is kept.
  const { exitCode, output } = await site.run(['sh', '-c', `${command} > answer.json`], {
    cwd: home,
    network: true,
    reach,
    readOnly: [...shell.readOnly, ...filesNamedBy(user)],
    writable: [home, cache],
    env: { ...user.env, ...hidden.env, ...unconfigured(home) },
  });
  // `npm outdated` fails whenever it has found something.
  if (exitCode === 0 || (args[0] === 'outdated' && output.trim() === '')) return;
  const cause = redact(output, Object.values(hidden.env)).trim().split('\n').slice(0, 2).join(' ');
  throw new DroverError('registry-failed', `\`npm ${args.slice(0, 2).join(' ')}\` failed: ${cause}`);
}
