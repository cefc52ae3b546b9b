import { existsSync } from 'node:fs';
import path from 'node:path';

const INSTALLED = /(^|\/)(node_modules|\.yarn)\/|(^|\/)\.pnp\./;

/** The path within the checkout of a file or `file:` URL, unless it lies outside or was installed. */
export function ownFile(checkout: string, location: string): string | undefined {
  const file = fromViteRoot(filePath(location));
  if (!file.startsWith(`${checkout}/`)) return undefined;
  const relative = path.normalize(file.slice(checkout.length + 1));
  return INSTALLED.test(relative) || relative.startsWith('../') ? undefined : relative;
}

/** Vitest before 1.0 names a file that it reached by a relative alias as a server would: `/src/index.ts`. */
function fromViteRoot(file: string): string {
  if (!process.env.VITEST || !file.startsWith('/') || INSTALLED.test(file) || existsSync(file)) return file;
  const rooted = path.join(process.cwd(), file);
  return existsSync(rooted) ? rooted : file;
}

export function filePath(location: string): string {
  if (!location.startsWith('file://')) return location;
  const encoded = location.slice('file://'.length).replace(/[?#].*/, '');
  try {
    return decodeURIComponent(encoded);
  } catch {
    return encoded;
  }
}
