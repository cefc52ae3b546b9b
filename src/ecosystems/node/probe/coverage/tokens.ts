const TOKEN = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|[\w$\u00c0-\ufefe]+|\S/g;
const REGEX_LITERAL = /\/(?:[^\\/[\n]|\\.|\[(?:[^\\\]\n]|\\.)*\])+\/\w*/y;
const BEFORE_REGEX = /^(?:[(,=:[!&|?{;+\-*%>~^]|return|typeof|case|)$/;
const WORD = /^[\w$\u00c0-\ufefe]/;
// Bounds the backtracking of REGEX_LITERAL on text that is not JavaScript.
const LONGEST_REGEX = 500;

/**
 * Where each name, keyword and literal starts. Coverage is counted in these, so that comments, layout and long
 * strings carry no weight. It is a scanner, not a parser: JSX text and odd regular expressions cost some accuracy.
 */
export function tokenOffsets(text: string): number[] {
  const offsets: number[] = [];
  const scanner = new RegExp(TOKEN);
  // For each open brace, whether it belongs to a template literal.
  const braces: boolean[] = [];
  let previous = '';
  scanner.lastIndex = /^\ufeff?#!.*/.exec(text)?.[0].length ?? 0;

  for (let match = scanner.exec(text); match; match = scanner.exec(text)) {
    const { 0: token, index } = match;
    if (token.length > 1 && token[0] === '/') continue;
    let after = token;
    if (WORD.test(token)) {
      offsets.push(index);
    } else if (token === '"' || token === "'") {
      offsets.push(index);
      scanner.lastIndex = endOfString(text, index + 1, token);
    } else if (token === '`' || (token === '}' && braces.pop())) {
      if (token === '`') offsets.push(index);
      scanner.lastIndex = endOfString(text, index + 1, '`');
      after = text.charAt(scanner.lastIndex - 1);
      if (after === '{') braces.push(true);
    } else if (token === '{') {
      braces.push(false);
    } else if (token === '/' && BEFORE_REGEX.test(previous)) {
      const literal = new RegExp(REGEX_LITERAL).exec(text.slice(index, index + LONGEST_REGEX));
      if (literal) {
        offsets.push(index);
        scanner.lastIndex = index + literal[0].length;
      }
    }
    previous = after;
  }
  return offsets;
}

/** Just past the closing quote, the `${` of a template, or the end of an unclosed line. */
function endOfString(text: string, from: number, quote: string): number {
  for (let at = from; at < text.length; at++) {
    const character = text[at];
    if (character === '\\') at++;
    else if (character === quote || (character === '\n' && quote !== '`')) return at + 1;
    else if (quote === '`' && character === '$' && text[at + 1] === '{') return at + 2;
  }
  return text.length;
}

export function lineOffsets(text: string): number[] {
  const offsets = [0];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) offsets.push(at + 1);
  return offsets;
}
