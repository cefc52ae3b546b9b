/** Where a board is, for people. It holds no password. */
export function placeOf({ home, postgres }: { home: string; postgres?: { url: string } }): string {
  return postgres ? postgres.url.replace(/\/\/.*@/s, '//').replace(/[?#].*/s, '') : home;
}
