import { flattened, joined, type Reference, refuse, type Value } from './value.ts';

export type Dialect = 'sh' | 'bat' | 'powershell';

/** One word for a POSIX shell, to be part of a script. */
function word(value: Value | string): Value {
  const parts = typeof value === 'string' ? [value] : value;
  return ['"', ...parts.map((part) => (typeof part === 'string' ? part.replace(/[\\"$`]/g, '\\$&') : part)), '"'];
}

/** Builds a script. Each thing that is put into it becomes one quoted word. */
export function sh(texts: TemplateStringsArray, ...words: (Value | string)[]): Value {
  return texts.flatMap((text, index) => [text, ...(index < words.length ? word(words[index] as Value) : [])]);
}

/**
 * Groovy pastes a value into a command before the shell reads it. Here the shell reads it from a variable, so it can
 * never be taken for code, and that needs other quotes where the shell would not expand one.
 */
export function scriptOf(value: Value, dialect: Dialect, nameOf: (reference: Reference) => string): string {
  let script = '';
  for (const part of joined(value)) {
    if (typeof part === 'string') script += part;
    else script += expansion(nameOf(part), dialect, script, flattened([part]).some(isCode));
  }
  return script;
}

const isCode = (part: Value[number]): boolean => typeof part !== 'string' && Boolean(part.isCode);

function expansion(name: string, dialect: Dialect, before: string, holdsCode: boolean): string {
  if (dialect === 'bat') return `%${name}%`;
  const quote = quoteAtEndOf(before, dialect === 'sh' ? '\\' : '`');
  if (holdsCode && (quote === undefined || quote === '(')) refuse(`the parameter ${name} holds shell code`);
  if (dialect === 'powershell') {
    return quote === "'" ? refuse(`${name} stands in single quotes in PowerShell`) : `\${env:${name}}`;
  }
  if (quote === 'document') refuse(`${name} stands in a here-document that expands nothing`);
  if (/(?<!\\)(\\\\)*[\\$]$/.test(before.slice(-40)) && quote !== "'") refuse(`the shell would read ${name} as code`);
  return quote === "'" ? `'"\${${name}}"'` : `\${${name}}`;
}

function quoteAtEndOf(script: string, escaper: string): string | undefined {
  const open: string[] = [];
  let document: { ends: string; isQuoted: boolean } | undefined;
  for (let at = 0; at < script.length; at++) {
    const [char, inside] = [script[at], open.at(-1)];
    const isCode = inside === undefined || inside === '(';
    if (inside === "'") {
      if (char === "'") open.pop();
    } else if (char === escaper) at++;
    else if (char === '"' && inside === '"') open.pop();
    else if (char === '(' && (isCode || script[at - 1] === '$')) open.push('(');
    else if (!isCode) continue;
    else if (char === ')') open.pop();
    else if (char === '"' || char === "'") open.push(char);
    else if (char === '#' && /^\s?$/.test(script[at - 1] ?? '')) at = `${script}\n`.indexOf('\n', at) - 1;
    else if (char === '<' && script[at - 1] !== '<') {
      const [all, quote, ends] = /^<<-? *(['"\\]?)([\w-]+)['"]?/.exec(script.slice(at, at + 80)) ?? [];
      if (all && ends) [document, at] = [{ ends, isQuoted: quote !== '' }, at + all.length - 1];
    } else if (char === '\n' && document) {
      const end = script.slice(at).search(new RegExp(`\\n\\s*${document.ends}\\n`));
      if (end < 0) return document.isQuoted ? 'document' : '"';
      [at, document] = [at + end + 1, undefined];
    }
  }
  return open.at(-1);
}

/** Without the indentation that it had in the Jenkinsfile, unless a here-document may depend on that. */
export function dedented(script: string): string {
  const lines = script
    .replace(/^\s*\n/, '')
    .trimEnd()
    .split('\n');
  const indents = lines.filter((line) => line.trim() !== '').map((line) => line.search(/\S/));
  const common = /(?<!<)<<(?!<)/.test(script)
    ? 0
    : indents.reduce((least, indent) => Math.min(least, indent), Infinity);
  return lines.map((line) => line.slice(common)).join('\n');
}
