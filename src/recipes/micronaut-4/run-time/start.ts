import { posix } from 'node:path';
import type { Service } from 'drover/toolkit';
import { shellWord } from 'drover/toolkit';
import type { Module } from '../layout/module.ts';
import type { PomFile } from '../layout/poms.ts';

interface Application {
  /** Of the Maven module, or of the Gradle project. */
  dir: string;
  mainClass: string;
  /** Its POM and that POM's parents. */
  lineage: readonly PomFile[];
}

const CLASS_PATH = 'target/drover.classpath';

const inFolder = (dir: string, command: string): string =>
  dir === '.' ? command : `cd ${shellWord(dir)} && ${command}`;

/**
 * What ships is what starts, where the build makes something that can. Packaging fetches plugins that the tests do not
 * need, so like the install it has the network and no login.
 */
export function startOf({ tool, root }: Module, application: Application): Pick<Service, 'prepare' | 'command'> {
  const path = posix.relative(root, application.dir);
  const [prepare, start] = tool === 'gradle' ? withGradle(path) : withMaven(path, application);
  return {
    prepare: { command: inFolder(root, prepare), network: true },
    command: `export MICRONAUT_SERVER_PORT="$PORT"; ${inFolder(application.dir, start)}`,
  };
}

function withGradle(path: string): [string, string] {
  // A project's name need not follow its folder.
  return [
    `gradle --project-dir ${shellWord(path || '.')} installDist`,
    `"$(ls build/install/*/bin/* | grep -v '[.]bat$' | head -n 1)"`,
  ];
}

function withMaven(path: string, { mainClass, lineage }: Application): [string, string] {
  const has = (plugin: string): boolean =>
    lineage.some(({ plugins }) => plugins.some(({ artifact }) => artifact === plugin));
  const isShaded =
    has('maven-shade-plugin') ||
    (has('micronaut-maven-plugin') && lineage.at(-1)?.parent?.artifact === 'micronaut-parent');
  const build = ['mvn', ...(path ? ['--projects', shellWord(path), '--also-make'] : []), '-DskipTests', 'package'].join(
    ' ',
  );
  if (isShaded) return [build, 'java -jar "$(ls -S target/*.jar | head -n 1)"'];
  return [
    `${build} dependency:build-classpath -DincludeScope=runtime -Dmdep.outputFile=${CLASS_PATH}`,
    `java -cp "target/classes:$(cat ${CLASS_PATH})" ${shellWord(mainClass)}`,
  ];
}
