/** Something a person can act on: a stable code, the cause, and the next step. */
export interface Problem {
  code: string;
  message: string;
  next?: string;
  /** The same for failures that are alike, so that they can be listed as one. */
  signature?: string;
}

/**
 * A failure whose cause is known, so repeating the work would not help.
 * Inside a stage it makes the row `stuck`; anywhere else it ends the command with exit status 2.
 */
export class DroverError extends Error implements Problem {
  readonly code: string;
  readonly next?: string;

  constructor(code: string, message: string, next?: string) {
    super(message);
    this.name = 'DroverError';
    this.code = code;
    this.next = next;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or driver error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

/** Node, git, npm and SQLite each have their own words for it. */
export function saysDiskFull(text: string): boolean {
  return /no space left on device|database or disk is full|disk quota exceeded|\bcode ENOSPC\b/i.test(text);
}
