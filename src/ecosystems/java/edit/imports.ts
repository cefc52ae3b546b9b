import { insertion, lineEnd, lineStart, removal, type Span, splice } from './splice.ts';
import { languageOf, tokensOf } from './tokens.ts';

/** The span is the whole statement. */
export interface Import extends Span {
  /** Ends in `.*` for a whole package. */
  name: string;
  alias?: string;
  isStatic: boolean;
}

export interface QualifiedName extends Span {
  name: string;
}

const IMPORT = /(?<=^|[;\uFEFF])([ \t]*)import\s+(static\s+)?([\w$.`]+\*?)(?:[ \t]+as[ \t]+(\w+))?(?:[ \t]*;)?/gm;
const PACKAGE = /(?<=^|\uFEFF)[ \t]*package\s+([\w$.`]+)/m;

export function importsIn(file: string, text: string): Import[] {
  return [...tokensOf(file, text).code.matchAll(IMPORT)].map(
    ({ 0: whole, 1: indent = '', 2: isStatic, 3: name = '', 4: alias, index }) => ({
      name: name.replaceAll('`', ''),
      alias,
      isStatic: isStatic !== undefined,
      start: index + indent.length,
      end: index + whole.length,
    }),
  );
}

export const packageOf = (file: string, text: string): string => PACKAGE.exec(tokensOf(file, text).code)?.[1] ?? '';

/** Every dotted name in the code, imports too, each as long as it goes: `java.util.List.of`, `java.util.*`. */
export function qualifiedNames(file: string, text: string): QualifiedName[] {
  const names = tokensOf(file, text).code.matchAll(/(?<![\w$.])[A-Za-z_][\w$]*(?:\.(?:[A-Za-z_][\w$]*|\*))+/g);
  return [...names].map(({ 0: name, index }) => ({ name, start: index, end: index + name.length }));
}

/** The full names that a type's name may stand for: one if it is imported or qualified, else one for each `.*`. */
export function meaningsOf(name: string, imports: readonly Import[]): string[] {
  const [first = '', ...rest] = name.split('.');
  const named = imports.find((one) => (one.alias ?? one.name.split('.').at(-1)) === first);
  if (named) return [[named.name, ...rest].join('.')];
  if (rest.length > 0 && /^[a-z]/.test(first)) return [name];
  return imports.filter((one) => one.name.endsWith('.*')).map((one) => one.name.slice(0, -1) + name);
}

/** Beside the imports that are most like it, in their order, unless it is imported already. */
export function addImport(file: string, text: string, name: string): string {
  const all = importsIn(file, text);
  const imports = all.filter(({ isStatic }) => !isStatic);
  const whole = name.replace(/[^.]+$/, '*');
  if (imports.some((one) => !one.alias && (one.name === name || one.name === whole))) return text;
  const line = `import ${name}${languageOf(file) === 'java' ? ';' : ''}`;
  const root = `${name.split('.')[0]}.`;
  const kin = imports.filter((one) => one.name.startsWith(root));
  // Java's own packages come last in the usual layouts.
  const others = imports.filter((one) => !/^(javax?|kotlin)\./.test(one.name));
  const group = [kin, others, imports].find((list) => list.length > 0) ?? [];
  const before = group.findLast((one) => one.name < name);
  if (before) return splice(text, insertion(lineEnd(text, before.end), `\n${line}`));
  const first = group[0] ?? all[0];
  if (first) return splice(text, insertion(first.start, `${line}\n`));
  const header = PACKAGE.exec(tokensOf(file, text).code);
  if (header) return splice(text, insertion(lineEnd(text, header.index + header[0].length), `\n\n${line}`));
  return splice(text, insertion(lineStart(text, text.startsWith('\uFEFF') ? 1 : 0), `${line}\n\n`));
}

export function removeImport(file: string, text: string, name: string): string {
  return splice(text, ...importsIn(file, text).flatMap((one) => (one.name === name ? [removal(text, one)] : [])));
}
