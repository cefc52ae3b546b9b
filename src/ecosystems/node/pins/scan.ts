import picomatch from 'picomatch';
import type { Finding } from '../../../model/finding.ts';
import { commandPins, sourceCode } from './formats/commands.ts';
import { MAX_FILE_BYTES, Unreadable } from './limits.ts';
import { isOwnFile, type LoadedFile, load } from './load.ts';
import type { Format, Pin, PinSource, Repository } from './pin.ts';
import { withFallback } from './place.ts';
import { lineOf, lineStarts } from './syntax/lines.ts';

export interface ScannedFile extends LoadedFile {
  pins: Pin[];
}

/** Reads every pin of the given formats. Files come in the order of their formats. */
export async function scan(
  source: PinSource,
  formats: readonly Format[],
): Promise<{ files: ScannedFile[]; findings: Finding[] }> {
  const findings: Finding[] = [];
  const loaded = new Map<string, { file: LoadedFile; format: Format }>();
  const unclaimed = new Set(source.files.filter(isOwnFile).sort());
  for (const format of formats) {
    const matches = picomatch([...format.globs], { dot: true });
    for (const path of [...unclaimed].filter((candidate) => matches(candidate))) {
      unclaimed.delete(path);
      try {
        const file = await load(source, path, MAX_FILE_BYTES, format.mentions);
        if (file) loaded.set(path, { file, format });
      } catch (error) {
        findings.push(unreadable(error, path));
      }
    }
  }

  const tracked = new Set(source.files);
  const repository: Repository = { tracks: (path) => tracked.has(path), textOf: (path) => loaded.get(path)?.file.text };
  const files: ScannedFile[] = [];
  for (const { file, format } of loaded.values()) {
    try {
      const commands = format === sourceCode ? [] : commandPins(file.text);
      files.push({ ...file, pins: withFallback(format.read(file, repository), commands) });
    } catch (error) {
      findings.push(unreadable(error, file.path, file.text));
    }
  }
  return { files, findings };
}

/** Any other error is not the file's fault, and is thrown on. */
export function unreadable(error: unknown, file: string, text = ''): Finding {
  if (!(error instanceof Unreadable)) throw error;
  const message = `This file ${error.message}, so its Node pins were not moved. Correct it, or move them by hand.`;
  return { code: 'pin-unreadable', message, file, line: lineOf(lineStarts(text), error.at), needsPerson: true };
}
