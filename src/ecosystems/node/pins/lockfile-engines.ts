import { posix } from 'node:path';
import type { Finding } from '../../../model/finding.ts';
import { foldersAbove } from './formats/package-json.ts';
import { MAX_LOCKFILE_BYTES } from './limits.ts';
import { load } from './load.ts';
import type { PinFile, PinSource } from './pin.ts';
import { unreadable } from './scan.ts';
import { applySplices } from './splice.ts';
import { jsonStrings, stringAt } from './syntax/json.ts';

const NAMES = ['package-lock.json', 'npm-shrinkwrap.json'];

export const LOCKFILE_GLOBS: readonly string[] = NAMES.map((name) => `**/${name}`);

/** npm copies each workspace's `engines` into the lockfile, and would rewrite a stale copy on the next install. */
export async function syncLockfileEngines(
  source: PinSource,
  manifests: { path: string; before: string; after: string }[],
): Promise<{ edits: PinFile[]; findings: Finding[] }> {
  const tracked = new Set(source.files);
  const wanted = new Map<string, Map<string, string>>();
  for (const { path, before, after } of manifests) {
    const range = enginesOf(after);
    if (range === undefined || range === enginesOf(before)) continue;
    for (const folder of foldersAbove(path)) {
      const key = posix.relative(`/${folder}`, `/${posix.dirname(path)}`);
      for (const lockfile of NAMES.map((name) => posix.join(folder, name)).filter((name) => tracked.has(name))) {
        wanted.set(lockfile, (wanted.get(lockfile) ?? new Map()).set(key, range));
      }
    }
  }

  const edits: PinFile[] = [];
  const findings: Finding[] = [];
  for (const [path, ranges] of wanted) {
    let text = '';
    try {
      const file = await load(source, path, MAX_LOCKFILE_BYTES);
      text = file?.text ?? '';
      const synced = withEngines(text, ranges);
      if (synced !== text) edits.push({ path, text: (file?.bom ?? '') + synced });
    } catch (error) {
      findings.push(unreadable(error, path, text));
    }
  }
  return { edits, findings };
}

function enginesOf(manifest: string): string | undefined {
  return stringAt(jsonStrings(manifest), 'engines', 'node')?.text;
}

function withEngines(lockfile: string, ranges: Map<string, string>): string {
  const copies = jsonStrings(
    lockfile,
    ([section, key, field, engine]) =>
      section === 'packages' && field === 'engines' && engine === 'node' && ranges.has(String(key)),
  );
  const splices = copies.map(({ path, span: { start } }) => ({
    start,
    end: lockfile.indexOf('"', start),
    text: ranges.get(String(path[1])) ?? '',
  }));
  return applySplices(lockfile, splices);
}
