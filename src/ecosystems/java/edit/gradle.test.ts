import { expect, test } from 'vitest';
import * as jvm from './index.ts';

const RETRY = { group: 'io.micronaut', artifact: 'micronaut-retry' };

test("a dependency is added in the script's manner, and not to the build's own class path", () => {
  const text = `buildscript {\n\tdependencies { classpath 'a:b:1' }\n}\ndependencies {\n\t// api 'io.micronaut:micronaut-retry'\n\tapi 'c:d'\n}\n`;
  const added = jvm.addDependency('build.gradle', text, RETRY);
  expect(added).toBe(text.replace("'c:d'", "'c:d'\n\timplementation 'io.micronaut:micronaut-retry'"));
  expect(jvm.addDependency('build.gradle', added, { ...RETRY, scope: 'runtime' })).toBe(added);
});

test('a processor goes to kapt where the script applies it, in a new block if need be', () => {
  const text = 'plugins {\n  kotlin("kapt") version "1.6.21"\n}\n';
  expect(jvm.gradlePlugins('build.gradle.kts', text)).toMatchObject([
    { id: 'org.jetbrains.kotlin.kapt', version: { text: '1.6.21' } },
  ]);
  expect(jvm.addProcessor('build.gradle.kts', text, { group: 'a', artifact: 'b' })).toBe(
    `${text}\ndependencies {\n  kapt("a:b")\n}\n`,
  );
});

test("a catalog's library counts as present, and its version is found behind a reference", () => {
  const toml =
    '[versions]\nmn = "3.9.1" # old\n[libraries]\nmn-retry = { module = "io.micronaut:micronaut-retry", version.ref = "mn" }\n';
  const catalog = jvm.catalogLibraries('libs.versions.toml', toml);
  expect(catalog.get('libs.mn.retry')).toEqual({ ...RETRY, version: '3.9.1' });
  const text = 'dependencies { implementation(libs.mn.retry) }';
  expect(jvm.addGradleDependency('build.gradle.kts', text, RETRY, { catalog })).toBe(text);
});

test("a file's build is that of the nearest module", () => {
  expect(jvm.buildFileOf('a/b/src/A.java', ['pom.xml', 'a/build.gradle', 'a/bc/pom.xml'])).toBe('a/build.gradle');
  expect(jvm.buildFileOf('src/A.java', ['a/pom.xml'])).toBeUndefined();
});
