import type { Repo, RepoReader } from 'drover';
import { getJson, setJson } from 'drover/toolkit';

export type Manifest = Record<string, unknown>;

const FIELDS = ['dependencies', 'peerDependencies', 'optionalDependencies', 'devDependencies'];
/** It stays the last export, so that adding another never changes a line that is there. */
export const OWN_EXPORT = './package.json';

export const readManifest = async (repo: RepoReader, path: string): Promise<Manifest> =>
  Object(getJson(new TextDecoder().decode(await repo.readBytes(path)), []));

export function rangeIn(manifest: Manifest, name: string): string | undefined {
  return FIELDS.map((field) => Object(manifest[field])[name]).find((range) => typeof range === 'string');
}

/** The key before which a new one belongs. Rows that add before different keys merge without a conflict. */
export function placeOf(entries: object, key: string): string | undefined {
  return Object.keys(entries).find((each) => each === OWN_EXPORT || each > key);
}

/** Gives whether the file changed. */
export async function declare(
  repo: Repo,
  path: string,
  field: string,
  added: Readonly<Record<string, string>>,
): Promise<boolean> {
  const text = await repo.read(path);
  const present = Object(getJson(text, [field]));
  const changes = Object.entries(added).filter(([key, value]) => present[key] !== value);
  if (changes.length === 0) return false;
  const entries = Object.entries(present);
  for (const [key, value] of changes) {
    const next = key in present ? key : placeOf(Object.fromEntries(entries), key);
    const at = entries.findIndex(([each]) => each === next);
    entries.splice(at < 0 ? entries.length : at, key in present ? 1 : 0, [key, value]);
  }
  await repo.write(path, setJson(text, [field], Object.fromEntries(entries)));
  return true;
}

/** A package with no `exports` offers all of its files, and a first entry would hide the others. */
export async function declareExports(repo: Repo, path: string, added: Readonly<Record<string, string>>): Promise<void> {
  const text = await repo.read(path);
  const present = getJson(text, ['exports']);
  if (present === undefined) return;
  const hasSubpaths = typeof present === 'object' && Object.keys(Object(present)).every((key) => key.startsWith('.'));
  if (!hasSubpaths) await repo.write(path, setJson(text, ['exports'], { '.': present }));
  await declare(repo, path, 'exports', added);
}

/** How this repository's package manager names one of its own packages. */
export function workspaceRange({ files }: RepoReader): string {
  return files.some((path) => /^(pnpm-(lock|workspace)\.yaml|\.yarnrc\.yml)$/.test(path)) ? 'workspace:*' : '*';
}
