export const MAX_FILE_BYTES = 1024 * 1024;
export const MAX_LOCKFILE_BYTES = 64 * 1024 * 1024;
export const MAX_NESTING = 100;
/** Substitutions made, and values produced, while following the variables of one pin. */
export const MAX_EXPANSIONS = 2000;

/** A pin file that cannot be read. The message completes "This file …". */
export class Unreadable extends Error {
  readonly at: number;

  constructor(message: string, at = 0) {
    super(message);
    this.at = at;
  }
}

export function tooDeep(at: number): Unreadable {
  return new Unreadable(`is nested more than ${MAX_NESTING} levels deep`, at);
}
