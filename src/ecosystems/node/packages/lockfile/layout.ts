/** Gives `refreshed` the indentation, line endings, byte order mark and ending of `original`. */
export function restoreLayout(original: string, refreshed: string): string {
  const body = refreshed.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  const isJson = body.startsWith('{');
  const indent = /\n([ \t]+)"/.exec(original)?.[1] ?? '';
  const text = (isJson ? JSON.stringify(JSON.parse(body), null, indent) : body).trimEnd();
  const mark = original.startsWith('\uFEFF') ? '\uFEFF' : '';
  const ending = original.slice(original.trimEnd().length);
  return mark + (original.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text) + ending;
}
