/** The paths that some fields of a `package.json` name, however deeply. A broken manifest names none. */
export function pathsNamedIn(manifest: string, fields: readonly string[]): string[] {
  try {
    const data: Record<string, unknown> = JSON.parse(manifest);
    return fields.flatMap((field) => stringsIn(data[field]));
  } catch {
    return [];
  }
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : [];
}

export function isManifest(path: string): boolean {
  return /(^|\/)package\.json$/.test(path) && !/(^|\/)node_modules\//.test(path);
}
