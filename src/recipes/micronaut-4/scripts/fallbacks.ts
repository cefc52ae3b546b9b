import { jvm } from 'drover/toolkit';

const RECOVERABLE = 'io.micronaut.retry.annotation.Recoverable';

export const hasFallback = (text: string): boolean =>
  text.includes('io.micronaut.retry.annotation') && /^\s*@(\w+\.)*Fallback\b/m.test(text);

/** `@Client` used to imply `@Recoverable`. Without it a fallback is never called, and nothing says so. */
export function keepFallbacks(file: string, text: string): string {
  if (!text.includes('Client') || file.endsWith('.groovy')) return text;
  const clients = jvm
    .withMembers(jvm.declarationsIn(file, text))
    .filter((one) => (one.kind === 'interface' || one.kind === 'class') && !jvm.annotationOf(one, 'Recoverable'))
    .flatMap(({ annotations }) =>
      annotations.filter(({ meanings }) => meanings.includes('io.micronaut.http.client.annotation.Client')),
    );
  const splices = clients.map(({ node }) => {
    const { start } = jvm.spanOf(node);
    return jvm.insertion(
      start,
      jvm.beginsLine(text, start) ? `@Recoverable\n${jvm.indentAt(text, start)}` : '@Recoverable ',
    );
  });
  return clients.length === 0 ? text : jvm.addImport(file, jvm.splice(text, ...splices), RECOVERABLE);
}
