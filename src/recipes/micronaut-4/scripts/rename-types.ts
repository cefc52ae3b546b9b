import { jvm } from 'drover/toolkit';
import { CLASSES, EMPTIED, newName } from './new-names.ts';

const JSR_305 =
  /@(CheckFor\w+|CheckReturnValue|Non(null|negative)|Nullable|ParametersAre\w+|WillClose\w*|WillNotClose|RegEx|Signed|Syntax|Tainted|Untainted|MatchesPattern|OverridingMethodsMustInvokeSuper)\b/;
const MESSAGE_KEY = /(?<=\{)javax(?=\.validation\.constraints\.[\w.]+\})/g;

const simple = (name: string): string => name.slice(name.lastIndexOf('.') + 1);
const packageOf = (name: string): string => name.slice(0, name.lastIndexOf('.'));

/** In imports, qualified names and the message keys of constraints. Comments and other strings stay. */
export function renameTypes(file: string, original: string, optional: readonly string[]): string {
  const text = spellOutWildcards(file, original);
  const { code, strings } = jvm.tokensOf(file, text);
  const imports = jvm.importsIn(file, text);
  const splices: jvm.Splice[] = [];
  const dropped: jvm.Import[] = [];
  const taken = new Set(imports.map(({ name, alias }) => `${name} ${alias}`));
  for (const one of imports) {
    const next = newName(one.name, optional);
    if (!next) continue;
    const [old, wanted] = [simple(one.name), simple(next)];
    const isDuplicate = taken.has(`${next} ${one.alias}`);
    const isRenamed = old !== wanted && !one.alias;
    // Where the new name means something else in this file, the class is written in full.
    const clashes =
      isRenamed &&
      !isDuplicate &&
      mentions(code, wanted, imports).length + imports.filter(({ name }) => simple(name) === wanted).length > 0;
    if (isDuplicate || clashes) dropped.push(one);
    for (const { start, end } of isRenamed ? mentions(code, old, imports) : []) {
      const member = code.startsWith('.JWT_ID', end) ? '.JWT_ID' : '';
      splices.push({ start, end: end + member.length, text: (clashes ? next : wanted) + (member && '.TOKEN_ID') });
    }
  }
  for (const { name, start, end } of jvm.qualifiedNames(file, text)) {
    const next = newName(name, optional);
    const isDeclared = /\bpackage\s+$/.test(code.slice(jvm.lineStart(code, start), start));
    if (next && !isDeclared && !dropped.some((one) => one.start <= start && start < one.end))
      splices.push({ start, end, text: next });
  }
  for (const { index } of text.matchAll(MESSAGE_KEY)) {
    if (strings.some(({ start, end }) => start <= index && index < end))
      splices.push({ start: index, end: index + 'javax'.length, text: 'jakarta' });
  }
  return jvm.splice(text, ...splices, ...dropped.map((one) => jvm.removal(text, one)));
}

/** In a bundle of messages: as a key, and as a reference to one. */
export const renameMessageKeys = (text: string): string =>
  text.replace(/(?<=^[ \t\uFEFF]*|^[^#!\n].*\{)javax(?=\.validation\.constraints\.)/gm, 'jakarta');

/** Only some classes of these packages moved, so each that is used gets an import of its own. */
function spellOutWildcards(file: string, text: string): string {
  const { code } = jvm.tokensOf(file, text);
  const imports = jvm.importsIn(file, text);
  let result = text;
  for (const { name } of imports.filter((one) => one.name.endsWith('.*'))) {
    const from = packageOf(name);
    const used = [...CLASSES.keys()].filter((old) => {
      if (packageOf(old) !== from) return false;
      const isShadowed = imports.some((one) => (one.alias ?? simple(one.name)) === simple(old));
      const isOwn = new RegExp(`\\b(class|interface|enum|record|object)\\s+${simple(old)}\\b`).test(code);
      // A class of the file's own package may be called `Resource` or `Priority`, and is then no annotation.
      const uses = mentions(code, simple(old), imports).filter(
        ({ start }) => from !== 'javax.annotation' || /@(\w+:)?$/.test(code.slice(Math.max(0, start - 12), start)),
      );
      return !isShadowed && !isOwn && uses.length > 0;
    });
    const [whole] = jvm.importsIn(file, result).filter((one) => one.name === name);
    const goes = EMPTIED.includes(from) || (from === 'javax.annotation' && !JSR_305.test(code));
    if (!whole || (used.length === 0 && !goes)) continue;
    const written = result.slice(whole.start, whole.end);
    const lines = [...(goes ? [] : [written]), ...used.map((old) => written.replace(name, old))];
    result = jvm.splice(result, lines.length > 0 ? { ...whole, text: lines.join('\n') } : jvm.removal(result, whole));
  }
  return result;
}

/** Where a name stands alone, outside the imports. */
function mentions(code: string, name: string, imports: readonly jvm.Import[]): jvm.Span[] {
  return [...code.matchAll(new RegExp(`(?<![\\w$.])${name}(?![\\w$])`, 'g'))]
    .map(({ index }) => ({ start: index, end: index + name.length }))
    .filter(({ start }) => start >= (imports.at(-1)?.end ?? 0));
}
