import { expect } from 'vitest';
import type { Gate } from '../../src/ecosystems/ecosystem.ts';
import { javaAdapter } from '../../src/ecosystems/java/index.ts';
import type { Part } from '../../src/ecosystems/part.ts';
import { openPart } from '../support/part.ts';
import { scanWithRealPackages } from '../support/scan.ts';
import { EXTRA } from '../support/size.ts';
import { test } from '../support/story.ts';
import { dependency, junitTest, modulePom, NAMES, OFFLINE, rootPom } from './java-projects.ts';
import { PASSWORD, privateRegistry } from './java-registry.ts';

const BOM = dependency('corp:bom:1', '<type>pom</type><scope>import</scope>');

const testGate = async (part: Part) => (await part.gates()).find(({ kind }) => kind === 'test') as Gate;
const versionsOf = async (part: Part) =>
  Object.fromEntries((await part.updates.declared()).map(({ name, version }) => [name, version]));

test('a scan finds the release of Commons Collections that refuses to serialise a transformer', async ({ user }) => {
  const libraries = [
    'commons-collections:commons-collections:3.2.1',
    'commons-lang:commons-lang:${lang.version}',
    'junit:junit:4.13.2',
  ];
  const { verdicts, entries } = await scanWithRealPackages(user, {
    'pom.xml': rootPom(
      `<dependencies>${libraries.map((name) => dependency(name)).join('')}</dependencies>`,
      '<lang.version>2.4</lang.version>',
    ),
    'src/main/java/shop/Names.java': NAMES,
    'src/test/java/shop/NamesTest.java': junitTest('NamesTest', {
      titles: 'assertEquals("Ann", Names.title("ann"));',
      saves: `new java.io.ObjectOutputStream(new java.io.ByteArrayOutputStream())
        .writeObject(org.apache.commons.collections.TransformerUtils.invokerTransformer("trim"));`,
    }),
  });
  expect(verdicts).toEqual({
    'commons-collections:commons-collections': 'breaking',
    'commons-lang:commons-lang': 'safe',
  });
  expect(entries['commons-collections:commons-collections']).toMatchObject({
    last_good_version: '3.2.1',
    error_summary: expect.stringContaining('Serialization support'),
  });
});

test('no module of a Maven build fails, crashes or is left out unnoticed', async () => {
  const modules = ['core', 'app', 'crash', 'broken', 'after', 'quiet'];
  const files = {
    'pom.xml': rootPom(
      `<packaging>pom</packaging><modules>${modules.map((name) => `<module>${name}</module>`).join('')}</modules>
      <dependencyManagement><dependencies>${BOM}${dependency('commons-io:commons-io:2.4')}</dependencies></dependencyManagement>
      <dependencies>${dependency('junit:junit:4.13.2', '<scope>test</scope>')}</dependencies>`,
      '<lang.version>2.4</lang.version>',
    ),
    'core/pom.xml': modulePom('core', dependency('commons-lang:commons-lang:${lang.version}')),
    'core/src/main/java/shop/Names.java': NAMES,
    'core/src/test/java/shop/NamesTest.java': junitTest('NamesTest', {
      titles: 'assertEquals("Ann", Names.title("ann"));',
      fails: 'assertEquals(1, 2);',
    }),
    'core/target/surefire-reports/TEST-Old.xml': '<testsuite name="Old"><testcase name="stale"/></testsuite>',
    'app/pom.xml': modulePom('app', dependency('shop:core:1') + dependency('org.slf4j:slf4j-api')),
    'app/src/test/java/shop/AppTest.java': junitTest('AppTest', { offline: OFFLINE }),
    'crash/pom.xml': modulePom('crash'),
    'crash/src/test/java/shop/ExitTest.java': junitTest('ExitTest', { exits: 'System.exit(0);' }),
    'broken/pom.xml': modulePom('broken', dependency('commons-cli:commons-cli:1.2')),
    'broken/src/main/java/shop/Broken.java': 'package shop; class Broken extends Missing {}',
    'after/pom.xml': modulePom('after', dependency('shop:broken:1')),
    'quiet/pom.xml': modulePom('quiet').replace(
      '<dependencies>',
      '<properties><skipTests>true</skipTests></properties>$&',
    ),
    'quiet/src/test/java/shop/QuietTest.java': junitTest('QuietTest', { skipped: '' }),
  };
  const { part, checkout, site } = await openPart(javaAdapter, files, await privateRegistry());
  expect(
    await part.updates.move([{ name: 'commons-lang:commons-lang', from: '2.4', to: '2.6' }], 'trial'),
  ).toMatchObject({ exitCode: 0 });
  expect(await part.install({})).toMatchObject({ downloaded: true, result: { output: '' } });
  const attempt = await part.runGate(await testGate(part), { focus: ['core/src/main/java/shop/Names.java'] });

  expect(Object.fromEntries(attempt.tests.map(({ id, status }) => [id, status])), attempt.output).toEqual({
    'core > shop.NamesTest > titles': 'passed',
    'core > shop.NamesTest > fails': 'failed',
    'app > shop.AppTest > offline': 'passed',
    'crash > (the module did not finish)': 'failed',
    'broken > (the module did not finish)': 'failed',
    'after > (the module did not finish)': 'failed',
  });
  expect(attempt.exitCode).toBe(1);
  expect(attempt.output).not.toContain(checkout.dir);
  expect(attempt.executed['core/src/main/java/shop/Names.java']).toBeCloseTo(1 / 3);
  expect(attempt.missedLines).toEqual({ 'core/src/main/java/shop/Names.java': [2, 7] });
  expect(await part.updates.loaded()).toEqual(new Set(['junit:junit', 'commons-lang:commons-lang']));
  expect(await part.updates.declared()).toMatchObject([
    { name: 'corp:bom', version: '1' },
    { name: 'commons-io:commons-io', fixed: expect.stringContaining('No module') },
    { name: 'junit:junit', version: '4.13.2' },
    { name: 'commons-lang:commons-lang', version: '2.6', manifest: 'pom.xml', aliases: ['org.apache.commons.lang'] },
    { name: 'commons-cli:commons-cli', version: '1.2', frames: ['org.apache.commons.cli.'] },
  ]);
  expect(await part.updates.newer({ name: 'corp:bom', version: '1', manifest: 'pom.xml', range: '1' })).toEqual([
    { version: '2-RC1', prerelease: true },
    { version: '2', prerelease: false },
  ]);
  const search = await site.run(['sh', '-c', 'env | grep -rlF -e "$0" - . "$1"', PASSWORD, site.scratch], part.shell);
  expect(search).toMatchObject({ exitCode: 1, output: '' });
  await part.updates.move([], 'commit');
  expect(await checkout.changes()).toEqual(['pom.xml']);
});

test('a refused login fails the install in the words of Maven, without the password', async () => {
  const files = {
    'pom.xml': rootPom(`<dependencyManagement><dependencies>${BOM}</dependencies></dependencyManagement>`),
  };
  const { part } = await openPart(javaAdapter, files, await privateRegistry('wrong-password'));
  const { downloaded, result } = await part.install({});
  expect(downloaded).toBe(false);
  expect(result.output).toMatch(/Could not transfer artifact corp:bom:pom:1.*status code 401/);
  expect(result.output).not.toContain('wrong-password');
});

test('a Gradle build moves its catalog and its lockfile, and is tested offline', EXTRA, async () => {
  const { url, env } = await privateRegistry();
  const files = {
    'gradle/wrapper/gradle-wrapper.properties': 'distributionUrl=gradle-8.5-bin.zip\n',
    'settings.gradle': "rootProject.name = 'shop'\n",
    'gradle/libs.versions.toml': `[versions]\nlang = "2.4" # old\n[libraries]\nlang = { module = "commons-lang:commons-lang", version.ref = "lang" }\n`,
    'build.gradle': `plugins { id 'java' }
repositories { maven { url '${url}' }; mavenCentral() }
configurations.compileClasspath.resolutionStrategy.activateDependencyLocking()
dependencies {
  implementation libs.lang
  testImplementation platform('corp:bom:1')
  testImplementation 'junit:junit:4.13.2', 'org.hamcrest:hamcrest-core:1.1'
}
test { ignoreFailures = true; forkEvery = 1 }
`,
    'src/test/java/shop/ExitTest.java': junitTest('ExitTest', { exits: 'System.exit(0);' }),
    'gradle.lockfile': 'commons-lang:commons-lang:2.4=compileClasspath\nempty=\n',
    'src/main/java/shop/Names.java': NAMES,
    'src/test/java/shop/NamesTest.java': junitTest('NamesTest', {
      titles: 'assertEquals("Ann", Names.title("ann"));',
      fails: 'assertEquals(1, 2);',
      offline: OFFLINE,
    }),
  };
  const { part, checkout, read } = await openPart(javaAdapter, files, { env });
  const moved = await part.updates.move([{ name: 'commons-lang:commons-lang', from: '2.4', to: '2.6' }], 'commit');
  expect(moved).toMatchObject({ exitCode: 0, output: '' });
  expect((await checkout.changes()).sort()).toEqual(['gradle.lockfile', 'gradle/libs.versions.toml']);
  expect(await read('gradle.lockfile')).toContain('commons-lang:commons-lang:2.6=compileClasspath');

  // Writing the lockfile has downloaded everything, and Gradle is too slow to start once more.
  const attempt = await part.runGate(await testGate(part), {});
  expect(Object.fromEntries(attempt.tests.map(({ id, status }) => [id, status])), attempt.output).toEqual({
    'shop.NamesTest > titles': 'passed',
    'shop.NamesTest > fails': 'failed',
    'shop.NamesTest > offline': 'passed',
    'shop.ExitTest > exits': 'skipped',
    '(the module did not finish)': 'failed',
  });
  expect(attempt.exitCode).toBe(1);
  expect(attempt.executed['src/main/java/shop/Names.java']).toBeCloseTo(1 / 3);
  expect(await part.updates.loaded()).toContain('commons-lang:commons-lang');
  // JUnit asks for a later Hamcrest than the script does.
  expect(await versionsOf(part)).toEqual({
    'commons-lang:commons-lang': '2.6',
    'corp:bom': '1',
    'junit:junit': '4.13.2',
    'org.hamcrest:hamcrest-core': '1.3',
  });
  expect(part.tools.at(-1)).toMatch(/^Gradle 8\./);
});
