/** How a file writes strings, statements and lines, so that what is added to it, or made from it, looks alike. */
export class Manner {
  readonly #quote: string;
  readonly #semicolons: boolean;
  readonly #newline: string;

  constructor(text: string) {
    this.#quote = /(?:from |import |require\()(['"])/.exec(text)?.[1] ?? /[=(] ?(['"])/.exec(text)?.[1] ?? "'";
    this.#semicolons = /;[ \t]*\r?$/m.test(text) || !/\S\r?\n\s*\S/.test(text);
    this.#newline = text.includes('\r\n') ? '\r\n' : '\n';
  }

  string(value: string): string {
    const escaped = JSON.stringify(value).slice(1, -1);
    return this.#quote === '"' ? `"${escaped}"` : `'${escaped.replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
  }

  /** Takes lines that end their statements with semicolons. */
  lines(...lines: (string | false | undefined)[]): string {
    const kept = lines.filter((line) => typeof line === 'string');
    return kept.map((line) => (this.#semicolons ? line : line.replace(/;$/, ''))).join(this.#newline);
  }

  file(...lines: (string | false | undefined)[]): string {
    return this.lines(...lines, '');
  }
}

/** An export's name may be any string. */
export const nameOf = (name: string): string =>
  /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u.test(name) ? name : JSON.stringify(name);

export const renamed = (from: string, to: string): string =>
  from === to ? nameOf(to) : `${nameOf(from)} as ${nameOf(to)}`;
