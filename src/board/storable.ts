/** A log or a patch may hold a NUL. PostgreSQL refuses such a text, and SQLite's driver would read it back cut short. */
export const storable = (parameters: readonly unknown[]): unknown[] =>
  parameters.map((value) => (typeof value === 'string' ? value.replaceAll('\0', '\uFFFD') : value));
