/** Takes a flag out of a command line or a list, or renames it. `flag` is spelt as in the text, with any dashes. */
export function withoutFlag(text: string, flag: string, replacement: string): string {
  const word = `(?<![\\w-])${flag}(?![\\w=-])`;
  if (replacement) return text.replace(new RegExp(word, 'g'), (flag.startsWith('--') ? '--' : '') + replacement);
  const item = `["']${flag}["']`;
  const shapes: [pattern: string, kept: string][] = [
    [`^[ \\t]*(- ${item}|(- )?${flag})[ \\t]*\\r?\\n`, ''],
    [`(?<=[[,]\\s*)${item}\\s*,\\s*`, ''],
    [`,\\s*${item}(?=\\s*\\])|(?<=\\[\\s*)${item}(?=\\s*\\])`, ''],
  ];
  if (flag.startsWith('--')) {
    shapes.push(
      // A variable must keep a value.
      [`(?<=NODE_OPTIONS:?[ \\t]+)${word}(?=[ \\t]*$)`, '""'],
      [`(?<=\\S)[ \\t]+${word}|(?<!=)${word}[ \\t]+|${word}`, ''],
    );
  }
  return shapes.reduce((edited, [pattern, kept]) => edited.replace(new RegExp(pattern, 'gm'), kept), text);
}
