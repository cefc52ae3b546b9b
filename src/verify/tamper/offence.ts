/** Something in a model's edit that could make a gate pass for the wrong reason. */
export interface Offence {
  code: string;
  file: string;
  /** Completes the sentence "The edit …". */
  what: string;
  /** No honest fix does this, so the edit is undone. Otherwise it may be rightful, and a person decides. */
  refused: boolean;
}

export type Objection = Omit<Offence, 'file'>;

export const refuse = (code: string, what: string): Objection => ({ code, what, refused: true });
export const doubt = (code: string, what: string): Objection => ({ code, what, refused: false });

export function count(text: string | undefined, pattern: RegExp): number {
  return text?.match(new RegExp(pattern, `${pattern.flags}g`))?.length ?? 0;
}
