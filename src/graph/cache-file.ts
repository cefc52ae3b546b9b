import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stampOf } from './listing.ts';

/** Another build of Drover may read a file otherwise, so it has a cache of its own. */
const header = (): string => `${stampOf(fileURLToPath(import.meta.url))}\n`;

/** Nothing where it is missing, damaged or another build's. */
export function readCache<Content>(file: string | undefined): Content | undefined {
  try {
    const [text, expected] = [readFileSync(file ?? '', 'utf8'), header()];
    return text.startsWith(expected) ? JSON.parse(text.slice(expected.length)) : undefined;
  } catch {
    return undefined;
  }
}

/** A cache that cannot be written only costs time. */
export function writeCache(file: string | undefined, content: unknown): void {
  if (!file) return;
  const draft = `${file}.${randomUUID()}`;
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(draft, header() + JSON.stringify(content));
    renameSync(draft, file);
  } catch {
    if (existsSync(draft)) rmSync(draft);
  }
}
