import { jvm } from 'drover/toolkit';
import { micronautModules } from './modules.ts';
import type { Work } from './work.ts';

/** Micronaut 4 ignores the old keys without a word. `*` is a name of the user's. */
export const RENAMED_KEYS: readonly [from: string, to: string][] = [
  ['micronaut.security.token.jwt.bearer', 'micronaut.security.token.bearer'],
  ['micronaut.security.token.jwt.cookie', 'micronaut.security.token.cookie'],
  ['micronaut.security.token.jwt.generator.access-token', 'micronaut.security.token.generator.access-token'],
  ['micronaut.http.client.pool.max-connections', 'micronaut.http.client.pool.max-concurrent-http1-connections'],
  ['micronaut.http.services.*.pool.max-connections', 'micronaut.http.services.*.pool.max-concurrent-http1-connections'],
  ['netty.responses.file', 'micronaut.server.netty.responses.file'],
];

export const isSettings = (file: string): boolean =>
  /(^|\/)(application|bootstrap)(-[\w.-]+)?\.(ya?ml|properties)$/.test(file);

function renameKeys(file: string, text: string): string {
  const names = jvm
    .settingsIn(file, text)
    .flatMap(({ key }) => /^micronaut\.http\.services\.([^.]+)/.exec(key)?.[1] ?? []);
  const renames = RENAMED_KEYS.flatMap(([from, to]) =>
    from.includes('*') ? names.map((name) => [from.replace('*', name), to.replace('*', name)]) : [[from, to]],
  );
  return renames.reduce((now, [from = '', to = '']) => jvm.renameSetting(file, now, from, to), text);
}

/** The Logback of Micronaut 4 wants a Jansi that is not there, and says so with a stack trace at each start. */
function withoutJansi(file: string, xml: string): string {
  const switches = jvm.descendants(jvm.parseXml(xml, file), 'withJansi').filter(({ text }) => text === 'true');
  return jvm.splice(xml, ...switches.map(({ outer }) => jvm.removal(xml, outer)));
}

export async function upgradeSettings(work: Work): Promise<void> {
  for (const { files } of await micronautModules(work)) {
    for (const file of files) {
      if (isSettings(file)) await work.edit(file, (text) => renameKeys(file, text), /micronaut|netty/);
      if (/(^|\/)logback[\w-]*\.xml$/.test(file))
        await work.edit(file, (text) => withoutJansi(file, text), /withJansi/);
    }
  }
}
