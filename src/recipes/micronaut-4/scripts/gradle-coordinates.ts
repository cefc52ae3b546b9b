import { jvm } from 'drover/toolkit';
import { isDropped, successorOf } from './coordinates.ts';
import { hasMicronautPlugin, type Module } from './modules.ts';
import { RELEASES } from './platform.ts';

const PROCESSORS = /annotationProcessor|kapt|ksp/i;
/** Elsewhere, as in a substitution, a version is required. */
const MANAGED = /(implementation|api|runtimeOnly|compileOnly|developmentOnly|annotationProcessor|kapt|kaptTest)$/i;

/** A module of Micronaut 3 loses its version where the plugin supplies one, and otherwise gets the platform's. */
export function renameInScript(
  file: string,
  text: string,
  module: Module,
  isStale: (version: string, floor: string) => boolean,
): string {
  const splices = jvm.gradleDependencies(file, text).flatMap((old): jvm.Splice[] => {
    const { spans, configuration } = old;
    const renamed = successorOf(old, module, PROCESSORS.test(configuration));
    const next = renamed ?? { ...old, version: undefined };
    if (!spans || isDropped(next)) return [];
    const names = renamed
      ? [
          { ...spans.group, text: next.group },
          { ...spans.artifact, text: next.artifact },
        ]
      : [];
    const release = RELEASES.get(next.group);
    const version = release && old.version && isStale(old.version, release.version) ? release.version : next.version;
    if (!spans.version || !version) return names;
    const isPlain = spans.version.start === spans.artifact.end + 1 && spans.version.end === old.end - 1;
    const isManaged =
      release && isPlain && hasMicronautPlugin(module) && MANAGED.test(configuration) && !old.artifact.endsWith('-bom');
    return [
      ...names,
      isManaged ? { start: spans.artifact.end, end: spans.version.end, text: '' } : { ...spans.version, text: version },
    ];
  });
  const runtimes = [...jvm.tokensOf(file, text).uncommented.matchAll(/\btestRuntime[\s(=]*["']kotest(?=["'])/g)];
  return jvm.splice(
    text,
    ...splices,
    ...runtimes.map(({ 0: found, index }) => jvm.insertion(index + found.length, '5')),
  );
}
