import path from 'node:path';

const INSTALLED = /(^|\/)(node_modules|\.yarn)\/|(^|\/)\.pnp\./;

/** The path within the checkout of a file or `file:` URL, unless it lies outside or was installed. */
export function ownFile(checkout: string, location: string): string | undefined {
  // Vitest names a script by its alias, which may be a relative path.
  const file = /^\.\.?\//.test(location) ? path.resolve(location) : filePath(location);
  if (!file.startsWith(`${checkout}/`)) return undefined;
  const relative = path.normalize(file.slice(checkout.length + 1));
  return INSTALLED.test(relative) || relative.startsWith('../') ? undefined : relative;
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
