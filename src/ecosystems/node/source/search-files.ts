import { isUtf8 } from 'node:buffer';
import { type FileRole, roleOf } from './file-role.ts';
import { OwnModules, type Reader } from './own-modules.ts';
import { scriptOf } from './script-of.ts';
import { shippedFiles } from './shipped-files.ts';
import { Source } from './source.ts';

interface Searched<Found> {
  source: Source;
  role: FileRole;
  /** How to write it back. Absent where `source` is only the script that was taken out of the file. */
  encoding?: BufferEncoding;
  spots: Found[];
}

/** A wrapper, and an index that gathers it. Further away, a name says too little. */
const IMPORT_DEPTH = 2;

/** A file this long is a bundle. It holds what it uses, and takes seconds to parse, so the skills share its tree. */
const BUNDLE_LENGTH = 500_000;
const bundles = new WeakMap<Reader, Map<string, Source>>();

function bundleOf(repo: Reader, path: string, text: string): Source {
  const parsed = bundles.get(repo) ?? new Map<string, Source>();
  const earlier = parsed.get(path);
  const source = earlier?.text === text ? earlier : new Source(path, text);
  bundles.set(repo, parsed.set(path, source));
  return source;
}

/** Parses each file, and keeps those in which something is found. */
export async function searchFiles<Found>(
  repo: Reader,
  files: readonly string[],
  find: (source: Source, role: FileRole) => Found[],
  readsImports = false,
): Promise<Searched<Found>[]> {
  const modules = new OwnModules(repo);
  const neighbours = new Map<string, Source>();
  const results: Searched<Found>[] = [];
  let shipped: Set<string> | undefined;

  async function importedBy(path: string): Promise<Source[]> {
    const paths = [...(await modules.reachedFrom([path], IMPORT_DEPTH))].slice(1);
    for (const other of paths.filter((each) => !neighbours.has(each)))
      neighbours.set(other, new Source(other, scriptOf(other, await modules.text(other)) ?? ''));
    return paths.flatMap((other) => neighbours.get(other) ?? []);
  }

  for (const path of files) {
    const bytes = Buffer.from(await repo.readBytes(path));
    // Latin-1 gives back any bytes as they were.
    const encoding: BufferEncoding = isUtf8(bytes) ? 'utf8' : 'latin1';
    const text = bytes.toString(encoding);
    const script = scriptOf(path, text);
    if (script === undefined) continue;
    const source =
      script.length > BUNDLE_LENGTH
        ? bundleOf(repo, path, script)
        : new Source(path, script, readsImports ? await importedBy(path) : []);
    let role = roleOf(path, repo.files);
    let spots = find(source, role);
    if (spots.length > 0 && role !== 'shipped') {
      // This reads the whole repository, so it waits until a finding depends on it.
      shipped ??= await shippedFiles(repo, modules);
      if (shipped.has(path)) [role, spots] = ['shipped', find(source, 'shipped')];
    }
    if (spots.length > 0) results.push({ source, role, spots, encoding: script === text ? encoding : undefined });
  }
  return results;
}
