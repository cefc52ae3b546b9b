interface IniLine {
  section: string;
  key: string;
  text: string;
  start: number;
}

/** Each line of each value, as Python's configparser reads them: an indented line goes on with the key above it. */
export function iniLines(text: string): IniLine[] {
  const lines: IniLine[] = [];
  let [section, key] = ['', ''];
  for (const { 0: line, index } of text.matchAll(/[^\r\n\uFEFF]+/g)) {
    if (/^\s*([#;]|$)/.test(line)) continue;
    const heading = /^\[(.*)\]/.exec(line);
    if (heading) [section, key] = [heading[1] ?? '', ''];
    const lead = heading ? null : /^(?:\s+|([^=:]+)[=:]\s*)/.exec(line);
    if (!lead) continue;
    key = lead[1]?.trim() ?? key;
    const value = line.slice(lead[0].length).replace(/\s#.*/, '').trimEnd();
    if (value !== '') lines.push({ section, key, text: value, start: index + lead[0].length });
  }
  return lines;
}
