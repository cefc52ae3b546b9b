/** Trimming can leave half of a surrogate pair, for which a provider refuses the whole request as invalid JSON. */
export function wholeCharacters(text: string): string {
  return Buffer.from(text).toString();
}
