import type { Finding, Repo } from 'drover';
import { getJson } from 'drover/toolkit';
import type { Monolith } from './monolith.ts';
import { exportOf, type Packed, pack } from './parcel.ts';
import { join, shellWords, withoutExtension } from './paths.ts';
import { respecified } from './rewrite-imports.ts';
import { differenceOf, type Text } from './same-program.ts';
import { findSwitch } from './switch.ts';

/** Somebody may mend one implementation and not the other. The old one is copied afresh, and held against the package's. */
export async function drift(repo: Repo, monolith: Monolith, files: readonly string[]): Promise<Finding[]> {
  if (!files.every((file) => findSwitch(monolith, file))) return [];
  const packed = await pack(monolith, files, (file) => findSwitch(monolith, file)?.legacy ?? file);
  return (await differencesFromPackage(repo, packed)).map(({ path, difference }) => ({
    ...{ code: 'implementations-differ', risk: 4, needsPerson: true },
    message: `${path} in ${packed.home.name} is no longer the same program as the old file. ${difference}`,
  }));
}

export async function differencesFromPackage(
  repo: Repo,
  { parcel, home }: Packed,
): Promise<{ path: string; difference: string }[]> {
  const root = home.repository ? `node_modules/${home.name}` : home.dir;
  // An installed package may lie behind links, which only the sandbox may follow.
  async function read(subpath: string): Promise<Buffer | undefined> {
    const path = join(root, subpath);
    if (!home.repository) return repo.files.includes(path) ? Buffer.from(await repo.readBytes(path)) : undefined;
    const { exitCode, output } = await repo.run(`base64 < ${shellWords([path])}`);
    return exitCode === 0 ? Buffer.from(output, 'base64') : undefined;
  }
  // Which extension a specifier spells changes when its file is converted.
  const plain = ({ path, text }: Text): Text => ({
    path,
    text: respecified(path, text, ({ specifier }) => withoutExtension(specifier)),
  });
  const manifest = String(await read('package.json'));
  const differences: { path: string; difference: string }[] = [];
  for (const copy of parcel.modules) {
    const declared = getJson(manifest, ['exports', exportOf(copy.path)]);
    const candidates = [
      declared,
      copy.path,
      ...['.ts', '.tsx', '.mts', '.cts'].map((extension) => withoutExtension(copy.path) + extension),
    ];
    let present: Text | undefined;
    for (const path of candidates.filter((each) => typeof each === 'string')) {
      const bytes = present ? undefined : await read(path);
      if (bytes) present = { path, text: bytes.toString() };
    }
    const difference = present ? differenceOf(plain(copy), plain(present)) : 'It is missing.';
    if (difference) differences.push({ path: copy.path, difference });
  }
  for (const { path, content } of parcel.others.filter((each) => !/\.d\.[cm]?ts$/.test(each.path))) {
    if ((await read(path))?.toString('base64') !== content) differences.push({ path, difference: 'Its bytes differ.' });
  }
  return differences;
}
