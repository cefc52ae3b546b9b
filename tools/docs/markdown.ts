import { readFileSync } from 'node:fs';

export const code = (text: string): string => `\`${text}\``;

/** Outside code, `<project>` would be taken for a tag. */
export function sentence(text: string): string {
  const escaped = text.replace(/`[^`]*`|[<*]/g, (found) => (found.length > 1 ? found : `\\${found}`));
  return escaped.replace(/^[a-z]+(?=[ ,;':]|$)/, (word) => word.charAt(0).toUpperCase() + word.slice(1));
}

export function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replace(/\s+/g, ' ').replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length > 0 ? [line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line)].join('\n') : '';
}

export function page(title: string, ...blocks: string[]): string {
  const note = '<!-- Written from the code by `npm run docs`. -->';
  return `${[`# ${title}`, note, ...blocks].filter(Boolean).join('\n\n')}\n`;
}

/** `target` starts from docs/. */
export function seeAlso(target: string | undefined): string {
  if (!target) return '';
  const text = readFileSync(new URL(`../../docs/${target.replace(/#.*/, '')}`, import.meta.url), 'utf8');
  return `See [${/^# (.*)/.exec(text)?.[1]}](../${target}).`;
}
