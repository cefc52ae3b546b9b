import { posix } from 'node:path';
import { addGradleDependency, gradlePlugins } from './gradle.ts';
import { addPomDependency, type Coordinates, type Dependency } from './pom.ts';
import { addPomProcessor } from './pom-processors.ts';
import { tokensOf } from './tokens.ts';

const NAMES = ['pom.xml', 'build.gradle.kts', 'build.gradle'];

export const isBuildFile = (file: string): boolean => NAMES.includes(posix.basename(file));

/** That of the nearest module at or above a file. A folder that has both is built with Maven. */
export function buildFileOf(file: string, files: readonly string[]): string | undefined {
  const dir = posix.dirname(file);
  const found = NAMES.map((name) => posix.join(dir, name)).find((path) => files.includes(path));
  return found ?? (dir === '.' ? undefined : buildFileOf(dir, files));
}

/** To a POM or a Gradle script, unless it is there. */
export function addDependency(file: string, text: string, dependency: Dependency): string {
  return file.endsWith('.xml') ? addPomDependency(text, dependency) : addGradleDependency(file, text, dependency);
}

/**
 * For javac, kapt or KSP, whichever the module uses. `parents` are the texts of a POM's parents, nearest first.
 * A version that is a Maven property is left out for Gradle, where the platform manages processors too.
 */
export function addProcessor(
  file: string,
  text: string,
  processor: Coordinates,
  parents: readonly string[] = [],
): string {
  if (file.endsWith('.xml')) return addPomProcessor(text, processor, parents);
  const version = processor.version?.includes('${') ? undefined : processor.version;
  const configurations = [processorConfiguration(file, text)];
  return addGradleDependency(file, text, { ...processor, version }, { configurations });
}

export function processorConfiguration(file: string, text: string): 'kapt' | 'ksp' | 'annotationProcessor' {
  const { code } = tokensOf(file, text);
  const ids = gradlePlugins(file, text).map(({ id }) => id);
  const uses = (word: string): boolean => ids.some((id) => id.endsWith(word)) || new RegExp(`\\b${word}\\b`).test(code);
  return uses('kapt') ? 'kapt' : uses('ksp') ? 'ksp' : 'annotationProcessor';
}
