/** Where a board is, for people. It holds no password. */
export function placeOf({ home, postgres }: { home: string; postgres?: { url: string } }): string {
  if (!postgres) return home;
  const url = URL.canParse(postgres.url) ? new URL(postgres.url) : undefined;
  // A password with a bare `/`, `?` or `#` would pass for the host or the path.
  const isPlain = url && !`${url.pathname}${url.search}${url.hash}`.includes('@');
  return isPlain ? `${url.protocol}//${url.host}${url.pathname}` : 'DROVER_DATABASE_URL';
}
