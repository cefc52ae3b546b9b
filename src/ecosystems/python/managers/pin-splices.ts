import { DroverError } from '../../../model/errors.ts';
import type { Catalogue } from '../download/catalogue.ts';
import type { Entry } from '../manifests/entry.ts';
import type { Splice } from '../manifests/manifest-text.ts';
import type { Project } from '../manifests/project.ts';
import { pinOf } from '../syntax/range.ts';
import { sameVersion } from '../syntax/version.ts';

interface NewPin {
  name: string;
  version: string;
  /** Where the file has it already. */
  entry?: Entry;
  /** The package that needs it. */
  via?: string;
}

/** Writes pins as the file's others are written, with the hashes of every platform's archive. New ones go last. */
export async function pinSplices(
  catalogue: Catalogue,
  project: Project,
  { file, text }: { file: string; text: string },
  pins: readonly NewPin[],
): Promise<Splice[]> {
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const gap = /\S(\s*\\\s+|[ \t]+)--hash/.exec(text)?.[1];
  if (gap)
    catalogue.prefetch(
      project,
      pins.map(({ name }) => name),
    );
  const splices: Splice[] = [];
  const added: string[] = [];
  for (const { name, version, entry, via } of pins) {
    const hashes = gap ? await hashesOf(catalogue, project, name, version) : [];
    if (!entry) {
      added.push([`${name}==${version}`, ...hashes].join(gap));
      if (via && /# via\b/.test(text)) added.push(`    # via ${via}`);
      continue;
    }
    const { start, range } = entry;
    splices.push({ file, start, end: start + range.length, text: range.replace(pinOf(range) ?? range, version) });
    if (entry.hashes) splices.push({ file, ...entry.hashes, text: hashes.join(gap) });
  }
  if (added.length === 0) return splices;
  const lines = [...(text.endsWith('\n') ? [] : ['']), ...added, ''];
  return [...splices, { file, start: text.length, end: text.length, text: lines.join(newline) }];
}

async function hashesOf(catalogue: Catalogue, project: Project, name: string, version: string): Promise<string[]> {
  const hashes = (await catalogue.archives(project, name))
    .filter((archive) => sameVersion(archive.version, version) && /^sha256:[\da-f]{64}$/.test(archive.hash))
    .map(({ hash }) => `--hash=${hash}`);
  if (hashes.length === 0) throw new DroverError('registry-failed', `The index gives no hash of ${name} ${version}.`);
  return [...new Set(hashes)].sort();
}
