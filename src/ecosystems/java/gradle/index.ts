import { writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { shellQuoted } from '../../../model/shell-word.ts';
import { clearInside, writeInside } from '../../checkout-files.ts';
import type { Build, BuildRequest } from '../build.ts';
import { readManifest } from '../formats/manifest.ts';
import { quickStart } from '../quick-start.ts';
import { chooseJdk, type Jdk, type JdkRange } from '../toolchain/jdks.ts';
import { wantedJdk, wrapperVersion } from '../toolchain/pins.ts';
import { chooseTool } from '../toolchain/tools.ts';
import { compareVersions, isCoordinate } from '../versions.ts';
import { INIT_SCRIPT } from './init-script.ts';
import { readGradleModel } from './model.ts';
import { pluginPortal } from './plugin-portal.ts';

/** The first Gradle that runs on each JDK. */
const RUNS_ON: [gradle: string, jdk: number][] = [
  ['9.1', 25],
  ['8.14', 24],
  ['8.10', 23],
  ['8.8', 22],
  ['8.5', 21],
  ['7.6', 19],
  ['7.3', 17],
];
const MAX_TOOLCHAINS = 3;
const JVM = ['-Xms64m', '-Xmx2g', '-Dfile.encoding=UTF-8'];

export async function openGradle({ options, checkout, site, dir, home, mirror }: BuildRequest): Promise<Build> {
  const model = await readGradleModel(checkout, dir);
  const pin = await wrapperVersion(checkout.dir, posix.join(dir, 'gradle/wrapper/gradle-wrapper.properties'));
  // Before Gradle 6, an init script cannot reach the repositories of the settings.
  const gradle = await chooseTool('gradle', pin && compareVersions(pin, '6') < 0 ? '6.0' : pin, options);
  const wanted = await wantedJdk(checkout, dir, model.levels);
  const jdk = await chooseJdk(runnable(wanted, gradle.version), options);
  const toolchains: Jdk[] = [];
  for (const major of model.toolchains.slice(0, MAX_TOOLCHAINS)) {
    toolchains.push(await chooseJdk({ min: major, max: major, source: 'a toolchain of its scripts' }, options));
  }
  const own = (await readManifest(checkout.dir, posix.join(dir, 'gradle.properties')))?.replace(/\\\r?\n/g, ' ');
  const ownJvm = /^[ \t]*org\.gradle\.jvmargs[ \t]*[=:](.*)/m.exec(own ?? '')?.[1]?.replace(/\\([=:])/g, '$1') ?? '';
  // The same for the launcher and the build, or Gradle would start a second JVM.
  const jvm = [...JVM, ...quickStart(ownJvm), ownJvm].join(' ').trim();
  const at = (name: string): string => join(site.scratch, home, name);

  // Those in the user's home win over the project's.
  const properties = [
    ...[
      'daemon',
      'caching',
      'configuration-cache',
      'unsafe.configuration-cache',
      'unsafe.isolated-projects',
      'vfs.watch',
    ]
      .concat('configureondemand', 'java.installations.auto-download', 'java.installations.auto-detect')
      .map((name) => `org.gradle.${name}=false`),
    `org.gradle.java.installations.paths=${[jdk, ...toolchains].map((one) => one.home).join(',')}`,
    `org.gradle.java.home=${jdk.home}`,
    `org.gradle.jvmargs=${jvm}`,
    'org.gradle.console=plain',
    'org.gradle.welcome=never',
    'kotlin.compiler.execution.strategy=in-process',
  ];
  const launcher = `#!/bin/sh
[ -n "$DROVER_ONLINE" ] || set -- --offline "$@"
exec ${shellQuoted(join(gradle.home, 'bin/gradle'))} "$@"
`;
  await writeFile(await clearInside(site.scratch, join(home, 'bin/gradle')), launcher, { flag: 'wx', mode: 0o755 });
  await writeInside(site.scratch, join(home, 'gradle/gradle.properties'), `${properties.join('\n')}\n`);
  await writeInside(site.scratch, join(home, 'gradle/init.d/drover.gradle'), INIT_SCRIPT);
  const download: Build['download'] = ['gradle', '--continue', 'droverDownload'];
  return {
    jdk: toolchains.at(-1) ?? jdk,
    tools: [...new Set([jdk, ...toolchains].map(({ version }) => `Java ${version}`)), `Gradle ${gradle.version}`],
    shell: {
      path: [at('bin'), join(jdk.home, 'bin')],
      env: { JAVA_HOME: jdk.home, GRADLE_USER_HOME: at('gradle'), GRADLE_OPTS: jvm, DROVER_MIRROR: mirror },
      // Not `init.d`, where a company's distribution may keep logins.
      readOnly: [
        ...[jdk, ...toolchains].flatMap((one) => one.readOnly),
        join(gradle.home, 'bin'),
        join(gradle.home, 'lib'),
      ],
    },
    cache: at('gradle/caches'),
    central: gradle.central,
    builtIn: [gradle.central, ...(options.fence ? await pluginPortal(gradle.home) : [])],
    commands: { build: 'gradle --continue testClasses', test: 'gradle --continue test' },
    download,
    downloadCompiles: false,
    downloadFor: () => undefined,
    // With no name to update, Gradle still needs one. It then keeps every locked version that the scripts allow.
    relock: (names) =>
      model.locked && [...download, `--update-locks=${names.filter(isCoordinate).join(',') || 'no:module'}`],
    read: () => readGradleModel(checkout, dir),
  };
}

/** Where the repository's wish and Gradle's limits do not meet, Gradle's decide. */
function runnable(wanted: JdkRange, gradle: string): JdkRange {
  const min = compareVersions(gradle, '9') >= 0 ? 17 : 8;
  const max = RUNS_ON.find(([first]) => compareVersions(gradle, first) >= 0)?.[1] ?? 11;
  const both = { ...wanted, min: Math.max(min, wanted.min), max: Math.min(max, wanted.max) };
  return both.min <= both.max
    ? both
    : { min: Math.max(min, Math.min(max, wanted.min)), max, source: `Gradle ${gradle}` };
}
