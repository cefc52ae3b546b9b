const MAJORS: ReadonlyMap<string, number> = new Map([
  ['argon', 4],
  ['boron', 6],
  ['carbon', 8],
  ['dubnium', 10],
  ['erbium', 12],
  ['fermium', 14],
  ['gallium', 16],
  ['hydrogen', 18],
  ['iron', 20],
  ['jod', 22],
  ['krypton', 24],
  ['lithium', 26],
]);

/** A name is chosen long before it selects anything, so only those known to be in use are written. */
const NEWEST_IN_USE = 24;

export function majorOfCodename(name: string): number | undefined {
  return MAJORS.get(name.toLowerCase());
}

export function codenameOf(major: number): string | undefined {
  return major > NEWEST_IN_USE ? undefined : [...MAJORS].find((entry) => entry[1] === major)?.[0];
}
