import type { Source } from './source.ts';

const GLOBALS = /(?<![\w.]|\[object )(Buffer|Error|Object|String)(?=[.(;)]|$)/g;

/**
 * Makes new code look like the file, whose linter is one of the gates. The code is written with two spaces, single
 * quotes, semicolons and `const`, and with its TypeScript in comments that start with a colon.
 */
export function inStyleOf(source: Source, code: string): string {
  const { text, isTypeScript, variables } = source;
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  const isShadowed = (name: string): boolean =>
    variables.named(name).some(({ declarations }) => declarations.length > 0);
  const indent = /[{([]\r?\n(\t| {2,4})\S/.exec(text)?.[1] ?? '  ';

  let styled = code
    .replace(GLOBALS, (name) => (isShadowed(name) ? `globalThis.${name}` : name))
    .replace(/\/\*(\??:.*?)\*\//g, isTypeScript ? '$1' : '')
    .replace(/^( {2})+/gm, (spaces) => indent.repeat(spaces.length / 2));
  const semicolons = count(/;[ \t]*\r?$/gm) > 0;
  if (!semicolons) styled = styled.replace(/;$/gm, '');
  const [spaced, tight] = [count(/\bfunction \w+ \(/g), count(/\bfunction \w+\(/g)];
  // With no function to go by, no semicolons suggest the Standard style, which wants the space.
  if (spaced > tight || (tight === 0 && !semicolons)) styled = styled.replace(/^(function \w+)\(/gm, '$1 (');
  if (count(/"/g) > count(/'/g)) styled = styled.replace(/(?<=[\s([])'([^'"\n]*)'/g, '"$1"');
  if (count(/\bvar\s/g) > 0 && count(/^\s*(const|let)\s/gm) === 0) styled = styled.replace(/\b(const|let) /g, 'var ');
  return text.includes('\r\n') ? styled.replaceAll('\n', '\r\n') : styled;
}
