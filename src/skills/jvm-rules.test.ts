import type { Rule, RuleRepo } from 'drover';
import { describe, expect, test } from 'vitest';
import ktlint from './ktlint/rule.ts';
import serialization from './micronaut-serialization/rule.ts';
import wiring from './micronaut-wiring/rule.ts';
import silentTests from './silent-tests/rule.ts';

type Files = Record<string, string>;

/** The files that the rule's first fix writes. */
async function edits(rule: Rule, files: Files, output: string, scope?: string[]): Promise<Files> {
  const written: Files = {};
  const repo = {
    row: { 'plan:scope': scope },
    files: Object.keys(files),
    read: async (path: string) => files[path],
    readBytes: async (path: string) => Buffer.from(files[path]),
    write: async (path: string, text: string) => Object.assign(written, { [path]: text }),
  } as unknown as RuleRepo;
  const [fix] = (await rule.fixes?.(repo, { node: { from: '', to: '' }, files: [], gates: [], output })) ?? [];
  await fix?.apply(repo);
  return written;
}

const pom = (group: string, artifact: string): string =>
  `<project>\n  <dependencies>\n    <dependency>\n      <groupId>${group}</groupId>\n      <artifactId>${artifact}</artifactId>\n    </dependency>\n  </dependencies>\n</project>\n`;
const MICRONAUT = pom('io.micronaut', 'micronaut-inject');
const PLAIN = pom('org.slf4j', 'slf4j-api');

describe('micronaut-wiring', () => {
  const KOTLIN =
    'package a\n\nimport jakarta.inject.Qualifier\n\n// Größe\n@Qualifier\n@Retention(AnnotationRetention.BINARY)\nannotation class Urgent\n\n@Retention(AnnotationRetention.BINARY)\nannotation class Other\n';

  test('a qualifier is kept at run time, and no other annotation changes', async () => {
    expect(await edits(wiring, { 'pom.xml': MICRONAUT, 'A.kt': KOTLIN }, '')).toEqual({
      'A.kt': KOTLIN.replace('BINARY', 'RUNTIME'),
    });
  });

  test.each([
    ['RetentionPolicy.CLASS', 'RetentionPolicy.RUNTIME'],
    ['value = /* CLASS */ CLASS', 'value = /* CLASS */ java.lang.annotation.RetentionPolicy.RUNTIME'],
  ])('in Java, %s', async (before, after) => {
    const java = (policy: string): string =>
      `import jakarta.inject.*;\nclass A {\n  @Retention(${policy}) @Qualifier @interface Q {}\n}\n`;
    expect(await edits(wiring, { 'pom.xml': MICRONAUT, 'A.java': java(before) }, '')).toEqual({
      'A.java': java(after),
    });
  });

  test("only the row's own modules change, and never a frozen copy", async () => {
    const modules = ['a', 'ab', 'a-micronaut-3'].flatMap((dir) => [
      [`${dir}/pom.xml`, PLAIN],
      [`${dir}/A.kt`, KOTLIN],
    ]);
    const files = { 'pom.xml': MICRONAUT, ...Object.fromEntries(modules) };
    expect(Object.keys(await edits(wiring, files, '', ['a']))).toEqual(['a/A.kt']);
    expect(Object.keys(await edits(wiring, files, '', ['.']))).toEqual(['a/A.kt', 'ab/A.kt']);
    expect(await edits(wiring, { ...files, 'pom.xml': PLAIN }, '')).toEqual({});
  });
});

describe('micronaut-serialization', () => {
  const SERDE = pom('io.micronaut.serde', 'micronaut-serde-jackson');
  const YAML = 'src/main/resources/application.yml';
  const SERVICE = { 'pom.xml': SERDE, [YAML]: 'micronaut:\n  application:\n    name: a\n' };
  const changed = (was: string, now: string = '2023-11-14T22:13:20Z'): string =>
    `GET /invoices/1: body.issuedAt was ${was}, and is now "${now}"\n`;

  test.each([
    [changed('1700000000000'), 'integer', 'milliseconds'],
    [changed('19675', '2023-11-14'), 'integer', 'milliseconds'],
    [changed('1700000000.000000000'), 'decimal', 'seconds'],
  ])('the old form is restored: %s', async (output, shape, unit) => {
    expect(await edits(serialization, SERVICE, output)).toEqual({
      [YAML]: `${SERVICE[YAML]}  serde:\n    time-write-shape: ${shape}\n    numeric-time-unit: ${unit}\n`,
    });
  });

  test.each([
    ['a number that is not the date', SERVICE, changed('42')],
    ['two forms', SERVICE, changed('1700000000000') + changed('1700000000.000000000')],
    ['a time with no offset', SERVICE, changed('1700000000000', '2023-11-14T22:13:20')],
    ['a service on Jackson', { ...SERVICE, 'pom.xml': MICRONAUT }, changed('1700000000000')],
    ['a service in Node', { 'package.json': '{}', [YAML]: '' }, changed('1700000000000')],
    ['a chosen form', { ...SERVICE, [YAML]: 'micronaut.serde.timeWriteShape: string' }, changed('1700000000000')],
  ])('nothing is offered for %s', async (_, files, output) => {
    expect(await edits(serialization, files, output)).toEqual({});
  });

  test('of several services, the one with the route changes', async () => {
    const files = ['invoices', 'invoices-old'].flatMap((name) => [
      [`${name}/pom.xml`, SERDE],
      [`${name}/${YAML}`, SERVICE[YAML]],
      [`${name}/C.java`, `@Controller("/${name}") class C {}`],
    ]);
    const written = await edits(serialization, Object.fromEntries(files), changed('1700000000000'));
    expect(Object.keys(written)).toEqual([`invoices/${YAML}`]);
  });
});

describe('silent-tests', () => {
  const LOST = 'No longer runs (junit): a > shop.RatesTest > works';
  const project = (api: string): Files => ({
    'pom.xml': MICRONAUT,
    'a/pom.xml': PLAIN,
    'a/RatesTest.java': `package shop;\nimport ${api};\nclass RatesTest {}`,
    'b/pom.xml': PLAIN,
    'b/RatesTest.java': `package shop;\nimport ${api};\nclass RatesTest {}`,
  });

  test.each([
    ['org.testng.annotations.Test', /testng-engine<\/artifactId>\s+<version>1.0.6<\/version>\s+<scope>test/],
    ['org.junit.Test', /junit-vintage-engine<\/artifactId>\s+<scope>test/],
  ])('the module that lost a test of %s gets its engine, once', async (api, engine) => {
    const written = await edits(silentTests, project(api), LOST);
    expect(written).toEqual({ 'a/pom.xml': expect.stringMatching(engine) });
    expect(await edits(silentTests, { ...project(api), ...written }, LOST)).toEqual({});
  });

  test('no engine is added for a test of JUnit 5, or for a class of another package', async () => {
    expect(await edits(silentTests, project('org.junit.jupiter.api.Test'), LOST)).toEqual({});
    expect(await edits(silentTests, project('org.junit.Test'), LOST.replace('shop', 'other'))).toEqual({});
  });

  test('a Gradle build gets it too', async () => {
    const files = {
      'build.gradle.kts': 'plugins {\n    id("io.micronaut.application")\n}\n\ndependencies {\n}\n',
      'RatesTest.kt': 'package shop\n\nimport org.junit.Test\n\nclass RatesTest\n',
    };
    const written = await edits(silentTests, files, 'No longer runs (junit): shop.RatesTest > works');
    expect(written['build.gradle.kts']).toContain('testImplementation("org.junit.vintage:junit-vintage-engine")');
  });
});

describe('ktlint', () => {
  const OUTPUT =
    '[ERROR] src/A.kt:3:1: Imports must be ordered in lexicographic order without any empty lines in-between with "java", "javax", "kotlin" and aliases in the end';
  const source = (...names: string[]): string =>
    `package a\r\n\r\n${names.map((name) => `import ${name}\r\n`).join('')}\r\nclass A\r\n`;
  const DISORDERED = source('a.B as C', 'kotlin.math.max', 'javax.sql.DataSource', 'java.time.Instant', 'jakarta.a.B');

  test('the imports of the named file are sorted', async () => {
    expect(await edits(ktlint, { 'm/src/A.kt': DISORDERED, 'm/src/B.kt': DISORDERED }, OUTPUT)).toEqual({
      'm/src/A.kt': source('jakarta.a.B', 'java.time.Instant', 'javax.sql.DataSource', 'kotlin.math.max', 'a.B as C'),
    });
  });

  test("imports with a comment, a project's own layout and another row's file are left", async () => {
    expect(await edits(ktlint, { 'src/A.kt': source('b.B', 'a.A // why') }, OUTPUT)).toEqual({});
    const ownLayout = 'src/A.kt:3:1: Imports must be ordered according to the pattern specified in .editorconfig';
    expect(await edits(ktlint, { 'src/A.kt': DISORDERED }, ownLayout)).toEqual({});
    expect(await edits(ktlint, { 'm/src/A.kt': DISORDERED }, OUTPUT, ['n'])).toEqual({});
  });
});
