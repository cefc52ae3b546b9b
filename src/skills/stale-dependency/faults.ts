/** Something in a package's source that breaks, and that a later release may have lost. */
export type Fault = (text: string) => boolean;

const ASSERTION =
  /(?:^|[;}])\s*(?:import|export)\b[^;'"]{0,2000}['"][^'"\n]+['"]\s*assert\s*\{|\bimport\([^)]{1,200}\bassert:/m;
const BUILT_IN = `['"](?:node:)?(?:util|crypto|fs|os|tls|net|buffer|timers|url|http|zlib|module)['"]`;
/** A shorter line, such as `throw error`, stands in every release. */
const MIN_TELLING_LINE = 16;

export const hasImportAssertion: Fault = (text) => /\bassert(\s*\{|:)/.test(text) && ASSERTION.test(text);

/** Use of the export of Node that the error says is gone, where the file has one. Otherwise, the line that threw. */
export function faultAt(error: string, text: string, line: number): Fault | undefined {
  const member = /(\w+)\)? is not a (?:function|constructor)/.exec(error)?.[1];
  if (member && usesBuiltIn(text, member)) return (other) => usesBuiltIn(other, member);
  const statement = squeezed(text.split('\n')[line - 1] ?? '');
  return statement.length >= MIN_TELLING_LINE ? (other) => squeezed(other).includes(statement) : undefined;
}

/** A formatter changes these, and mends nothing. */
function squeezed(code: string): string {
  return code.replace(/\b(const|let)\b/g, 'var').replace(/[\s;'"`]/g, '');
}

function usesBuiltIn(text: string, member: string): boolean {
  if (!text.includes(member)) return false;
  const required = `require\\(${BUILT_IN}\\)`;
  const binding = `([\\w$]+)\\s*=\\s*(?:\\w+\\()?${required}(?!\\.)|import\\s+(?:\\*\\s*as\\s+)?([\\w$]+)[^;'"]*${BUILT_IN}`;
  const aliases = [...text.matchAll(new RegExp(binding, 'g'))].map(([, a, b = '']) => (a ?? b).replaceAll('$', '\\$'));
  const owner = [required, ...aliases.map((alias) => `(?<![\\w$.])${alias}`)].join('|');
  const named = `\\{[^{}]*\\b${member}\\b[^{}]*\\}\\s*(?:=\\s*(?:${owner})(?![\\w$.])|from\\s*${BUILT_IN})`;
  return new RegExp(`(?:${owner})(?:\\.default)?\\.${member}\\b|${named}`).test(text);
}
