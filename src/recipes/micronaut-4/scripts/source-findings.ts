import type { Finding } from 'drover';
import { jvm } from 'drover/toolkit';
import { hasFallback } from './fallbacks.ts';
import { beanObjects } from './kotlin-objects.ts';
import { declares, isSource, isTest, type Module } from './modules.ts';
import { newName } from './new-names.ts';
import { possibleUsers } from './sources.ts';
import { unlessBroken, type Work } from './work.ts';

/** Changes that compile, and that no rename can mend. What breaks the build is left to the gates and the skills. */
const SILENT: {
  code: string;
  pattern: RegExp;
  message: string;
  when(module: Module, file: string, text: string): boolean;
}[] = [
  {
    code: 'exception-handler-status',
    pattern:
      /\bExceptionHandler\s*<[^,{]+,\s*(?![\w.]*(HttpResponse|Publisher|Mono|Single|Complet\w+|HttpStatus)\b)\w/g,
    message: 'A handler that returns no HttpResponse used to answer 500, and now answers 200. Return an HttpResponse.',
    when: (_, __, text) => text.includes('io.micronaut.http.server.exceptions'),
  },
  {
    code: 'singleton-not-replaced',
    pattern: /\.registerSingleton\(/g,
    message: 'registerSingleton no longer replaces a bean of the same type. Check that there is none.',
    when: (_, file) => !isTest(file),
  },
  {
    code: 'cross-origin-widened',
    pattern: /@CrossOrigin\b(?!\s*\(\s*("|\{|\[|[^)]*\b(value|allowedOrigins\w*)\s*=))/g,
    message: '@CrossOrigin with no origins now allows every origin. Name them.',
    when: (_, __, text) => text.includes('io.micronaut.http.server.cors'),
  },
  {
    code: 'hibernate-sequences',
    pattern: /@(\w+:)?GeneratedValue\b(?!\s*\([^)]*(IDENTITY|UUID|generator))/g,
    message:
      'Hibernate 6 takes this id from a sequence for each entity, and not from hibernate_sequence. Check the schema.',
    when: (module, _, text) =>
      declares(module, /hibernate-(jpa|core|reactive)/) && text.includes('jakarta.persistence'),
  },
];

export async function reportSources(work: Work, modules: readonly Module[]): Promise<void> {
  const users = await possibleUsers(work, work.own);
  for (const module of modules) {
    if (module.kind === 'micronaut') await reportFallbacks(work, module);
    for (const file of module.files.filter(isSource)) {
      const text = await work.peek(file);
      const found = unlessBroken(() =>
        module.kind === 'micronaut'
          ? inMicronaut(module, file, text, users)
          : module.kind === 'plain'
            ? inLibrary(file, text)
            : [],
      );
      for (const [at, finding] of found ?? []) await work.report(file, at, finding);
      if (module.kind === 'plain' && found?.length) break;
    }
  }
}

/** The clients may be another module's, or in Groovy, where `keepFallbacks` does not reach them. */
async function reportFallbacks(work: Work, { files }: Module): Promise<void> {
  let fallback: [file: string, at: number] | undefined;
  for (const file of files.filter(isSource)) {
    const text = await work.peek(file);
    if (text.includes('@Recoverable')) return;
    if (hasFallback(text)) fallback ??= [file, text.search(/@[\w.]*Fallback/)];
  }
  const message = 'A client now calls its fallback only if it is @Recoverable, and this module has none that is.';
  if (fallback) await work.report(...fallback, { code: 'fallback-not-called', message, needsPerson: true });
}

function inMicronaut(
  module: Module,
  file: string,
  text: string,
  users: ReadonlyMap<string, string>,
): [number, Finding][] {
  const { code } = jvm.tokensOf(file, text);
  const silent = SILENT.filter(({ when }) => when(module, file, text)).flatMap(({ pattern, when, ...finding }) =>
    [...code.matchAll(pattern)].map(({ index }): [number, Finding] => [index, { ...finding, needsPerson: true }]),
  );
  const objects = beanObjects(file, text, users).map(({ name, keyword, obstacle }): [number, Finding] => {
    const message = `Micronaut cannot construct the object ${name}, and ${obstacle}. Make it a class and inject it, or make it no bean.`;
    return [keyword.start, { code: 'object-is-bean', message, risk: 3 }];
  });
  return [...silent, ...objects];
}

/** Whether a service uses this library, and whether others do that need `javax`, cannot be told from its files. */
function inLibrary(file: string, text: string): [number, Finding][] {
  const old = jvm.qualifiedNames(file, text).find(({ name }) => name.startsWith('javax.') && newName(name));
  const message = `This module has no Micronaut, so it keeps ${old?.name}. A service on Micronaut 4 ignores such annotations.`;
  return old ? [[old.start, { code: 'javax-in-library', message, needsPerson: true }]] : [];
}
