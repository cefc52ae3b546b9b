import { realpath, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { isWithin } from '../../../model/paths.ts';
import { shellQuoted, shellWord } from '../../../model/shell-word.ts';
import { clearInside, writeInside } from '../../checkout-files.ts';
import type { Build, BuildRequest } from '../build.ts';
import { readManifest } from '../formats/manifest.ts';
import { escapeXml } from '../formats/xml.ts';
import { quickStart } from '../quick-start.ts';
import { chooseJdk, type Jdk } from '../toolchain/jdks.ts';
import { wantedJdk, wrapperVersion } from '../toolchain/pins.ts';
import { chooseTool } from '../toolchain/tools.ts';
import { levelsOf, modelOf } from './model.ts';
import { type Pom, readReactor } from './reactor.ts';
import { compiledSpy } from './spy.ts';

/** Not the whole installation, as `conf/settings.xml` may hold logins. */
const MOUNTED = ['bin', 'boot', 'lib', 'conf/logging', 'bin/m2.conf'];

export async function openMaven({ options, checkout, site, dir, home, mirror, scope }: BuildRequest): Promise<Build> {
  const reactor = await readReactor(checkout.dir, dir);
  const levels = levelsOf(reactor);
  const modules = scope && !scope.some((folder) => isWithin(folder, dir)) ? modulesIn(reactor, scope) : undefined;
  const only = modules
    ? ['--projects', modules.map((module) => posix.relative(dir, module)).join(), '--also-make']
    : [];
  const mvn = ['mvn', ...only.map(shellWord)].join(' ');
  const jdk = await chooseJdk(await wantedJdk(checkout, dir, levels), options);
  const pin = await wrapperVersion(checkout.dir, posix.join(dir, '.mvn/wrapper/maven-wrapper.properties'));
  const maven = await chooseTool('maven', pin, options);
  const spy = await compiledSpy(options.cacheDir, maven, jdk);
  const jvm = quickStart(await readManifest(checkout.dir, posix.join(dir, '.mvn/jvm.config')));
  const at = (name: string): string => join(site.scratch, home, name);

  const flags = [
    ...['--batch-mode', '--settings', at('settings.xml'), '--global-settings', at('settings.xml')],
    ...[
      '--toolchains',
      at('toolchains.xml'),
      `-Dmaven.repo.local=${at('repository')}`,
      `-Dmaven.ext.class.path=${spy}`,
    ],
    '-Dmaven.build.cache.enabled=false',
    '-Dorg.slf4j.simpleLogger.log.org.apache.maven.cli.transfer.Slf4jMavenTransferListener=warn',
  ];
  const launcher = `#!/bin/sh
[ -n "$DROVER_ONLINE" ] || set -- --offline "$@"
exec ${[join(maven.home, 'bin/mvn'), ...flags].map(shellQuoted).join(' ')} "$@"
`;
  await writeFile(await clearInside(site.scratch, join(home, 'bin/mvn')), launcher, { flag: 'wx', mode: 0o755 });
  await writeInside(site.scratch, join(home, 'settings.xml'), settingsFor(mirror));
  await writeInside(site.scratch, join(home, 'toolchains.xml'), toolchainsFor(jdk));
  const mounts = await Promise.all(MOUNTED.map((name) => realpath(join(maven.home, name)).catch(() => [])));
  return {
    jdk,
    modules,
    tools: [`Java ${jdk.version}`, `Maven ${maven.version}`],
    shell: {
      path: [at('bin'), join(jdk.home, 'bin')],
      env: {
        JAVA_HOME: jdk.home,
        MAVEN_OPTS: jvm.join(' '),
        MAVEN_SKIP_RC: 'true',
        ...(modules && { DROVER_MODULES: modules.map((module) => join(site.dir, module)).join('\n') }),
      },
      readOnly: [...jdk.readOnly, ...mounts.flat(), spy],
    },
    cache: at('repository'),
    central: maven.central,
    builtIn: [maven.central],
    commands: { build: `${mvn} test-compile`, test: `${mvn} test` },
    // Plugins fetch their tools as they run, so only running them finds all that they need.
    download: ['mvn', '--update-snapshots', ...only, 'test'],
    downloadCompiles: true,
    downloadFor(command) {
      const phase = /\b(verify|install)\b/.test(command) ? 'verify' : /\bpackage\b/.exec(command)?.[0];
      return phase && /\bmvn\b/.test(command) ? ['mvn', '-DskipTests', ...only, phase] : undefined;
    },
    relock: () => undefined,
    read: async () => modelOf(await readReactor(checkout.dir, dir)),
  };
}

/** With none, the scope is no part of this build that Maven could name, so all of it is gated. */
function modulesIn(reactor: readonly Pom[], scope: readonly string[]): string[] | undefined {
  const folders = reactor.flatMap(({ file }) => (posix.basename(file) === 'pom.xml' ? posix.dirname(file) : []));
  const holderOf = (folder: string): string | undefined =>
    folders.filter((module) => isWithin(module, folder)).sort((a, b) => b.length - a.length)[0];
  const holders = scope.map(holderOf);
  const modules = folders.filter(
    (module) => scope.some((folder) => isWithin(folder, module)) || (module !== '.' && holders.includes(module)),
  );
  return modules.length > 0 ? modules : undefined;
}

/** The profile lets snapshots through, which Central's own policy would not. */
const settingsFor = (mirror: string): string => `<settings>
  <mirrors><mirror><id>drover</id><mirrorOf>*</mirrorOf><url>${mirror}/all</url></mirror></mirrors>
  <profiles><profile><id>drover</id>
    <repositories><repository><id>drover</id><url>${mirror}/all</url></repository></repositories>
  </profile></profiles>
  <activeProfiles><activeProfile>drover</activeProfile></activeProfiles>
</settings>
`;

const toolchainsFor = ({ home, major }: Jdk): string => `<toolchains><toolchain><type>jdk</type>
  <provides><version>${major === 8 ? '1.8' : major}</version></provides>
  <configuration><jdkHome>${escapeXml(home)}</jdkHome></configuration>
</toolchain></toolchains>
`;
