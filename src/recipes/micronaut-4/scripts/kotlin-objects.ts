import { jvm } from 'drover/toolkit';

const BEAN =
  /^(jakarta\.inject\.Singleton|io\.micronaut\..*\.(Factory|Context|Prototype|Bean|Controller|Filter|RequestScope|ConfigurationProperties))$/;

interface BeanObject {
  name: string;
  /** Of the word `object`. */
  keyword: jvm.Span;
  /** Why it cannot simply become a class. */
  obstacle?: string;
}

/**
 * Micronaut calls a bean's constructor, and an object's is private, so the bean fails when it is first asked for.
 * A factory whose methods are all `@JvmStatic` is never constructed, and works.
 * `sources` are the other files that may use the object by its name.
 */
export function beanObjects(file: string, text: string, sources: ReadonlyMap<string, string>): BeanObject[] {
  if (!file.endsWith('.kt') || !/\bobject\s+\w/.test(text) || !text.includes('@')) return [];
  return jvm.withMembers(jvm.declarationsIn(file, text)).flatMap((object): BeanObject[] => {
    const [word] = object.node.kind() === 'object_declaration' ? jvm.childrenOf(object.node, 'object') : [];
    if (!word || !object.annotations.some(({ meanings }) => meanings.some((one) => BEAN.test(one)))) return [];
    const isStatic = (member: jvm.Declaration): boolean =>
      Boolean(jvm.annotationOf(member, 'JvmStatic', 'JvmField')) ||
      /\bconst\b/.test(jvm.childrenOf(member.node, 'modifiers')[0]?.text() ?? '');
    const makers = object.members.filter(({ annotations }) => annotations.length > 0);
    if (jvm.annotationOf(object, 'Factory') && makers.every(isStatic)) return [];
    if (object.members.some((member) => jvm.annotationOf(member, 'Creator'))) return [];
    const user = [[file, text] as const, ...sources].find(([path, source]) => usesInstance(path, source, object.name));
    const member = object.members.find(isStatic);
    const obstacle = user
      ? `${user[0]} uses it by its name`
      : member
        ? `its ${member.name} is static`
        : jvm.isSound(object.node)
          ? undefined
          : 'its body could not be parsed';
    return [{ name: object.name, keyword: jvm.spanOf(word), obstacle }];
  });
}

export function objectsToClasses(file: string, text: string, sources: ReadonlyMap<string, string>): string {
  const free = beanObjects(file, text, sources).filter(({ obstacle }) => !obstacle);
  return jvm.splice(text, ...free.map(({ keyword }) => ({ ...keyword, text: 'class' })));
}

/** Whatever is not plainly a type counts, since a wrong "no" would break the build. */
function usesInstance(file: string, text: string, name: string): boolean {
  if (!text.includes(name)) return false;
  if (!file.endsWith('.kt')) return new RegExp(`\\b${name}\\s*\\.\\s*(?!class\\b)`).test(text);
  let code: string;
  try {
    code = jvm.tokensOf(file, text).code;
  } catch {
    return true;
  }
  return [...code.matchAll(new RegExp(`\\b${name}\\b`, 'g'))].some(({ index }) => {
    const before = code.slice(jvm.lineStart(code, index), index);
    const after = code.slice(index + name.length, index + name.length + 40);
    if (/^\s*\./.test(after)) return true;
    return !/^::class\b/.test(after) && !/((?<![?:]):|<|\b(object|is|as\??))\s*$|^\s*import\s[\w.]*$/.test(before);
  });
}
