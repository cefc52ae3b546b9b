import { defineRule } from 'drover';
import { jvm } from 'drover/toolkit';
import { fixOf, isSource, micronautModules } from '../micronaut-modules.ts';

const QUALIFIER = /^(jakarta|javax)\.inject\.Qualifier$/;
const DROPPED =
  /\b((?:java\.lang\.annotation\.)?RetentionPolicy\.|(?:kotlin\.annotation\.)?AnnotationRetention\.)?(CLASS|BINARY)\b/;

export default defineRule({
  async fixes(repo) {
    const edits = new Map<string, string>();
    for (const file of (await micronautModules(repo)).flatMap(({ files }) => files.filter(isSource))) {
      // Decoded leniently, as one file in another encoding must not stop the search.
      const seen = new TextDecoder().decode(await repo.readBytes(file));
      if (!seen.includes('Qualifier') || !DROPPED.test(seen)) continue;
      const text = await repo.read(file);
      const kept = withRuntimeQualifiers(file, text);
      if (kept !== text) edits.set(file, kept);
    }
    return fixOf('source', 'Keep qualifiers at run time, where Micronaut 4 looks for them', edits);
  },
});

/** Micronaut 3 kept an annotation of any retention in its metadata, so this selects the beans that it did. */
function withRuntimeQualifiers(file: string, text: string): string {
  const { code } = jvm.tokensOf(file, text);
  const policy = file.endsWith('.kt') ? 'AnnotationRetention.' : 'java.lang.annotation.RetentionPolicy.';
  const splices = jvm.withMembers(jvm.declarationsIn(file, text)).flatMap((declaration): jvm.Splice[] => {
    const isQualifier = declaration.annotations.some(({ meanings }) => meanings.some((one) => QUALIFIER.test(one)));
    const retention = isQualifier ? jvm.annotationOf(declaration, 'Retention') : undefined;
    if (!retention) return [];
    const { start, end } = jvm.spanOf(retention.node);
    const match = DROPPED.exec(code.slice(start, end));
    if (!match) return [];
    const at = start + match.index;
    return [{ start: at, end: at + match[0].length, text: `${match[1] ?? policy}RUNTIME` }];
  });
  return jvm.splice(text, ...splices);
}
