interface MatchingLine {
  file: string;
  line: number;
  match: RegExpMatchArray;
}

const COMMENT = /^\s*(#(?!!)|\/\/|\/?\*|;)/;

/** Every match of a global pattern in these files, apart from lines that are comments. */
export async function matchingLines(
  repo: { readBytes(path: string): Promise<Uint8Array> },
  files: readonly string[],
  pattern: RegExp,
): Promise<MatchingLine[]> {
  const found: MatchingLine[] = [];
  for (const file of files) {
    const lines = new TextDecoder().decode(await repo.readBytes(file)).split('\n');
    for (const [index, text] of lines.entries()) {
      if (!COMMENT.test(text)) for (const match of text.matchAll(pattern)) found.push({ file, line: index + 1, match });
    }
  }
  return found;
}
