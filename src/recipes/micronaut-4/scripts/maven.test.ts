// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Maven refers to properties so.
import { jvm } from 'drover/toolkit';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { artifact, dependencies, pom, service, upgraded } from '../../../../tests/support/micronaut-scripts.ts';

const notation = (one: jvm.Declared): string =>
  [one.group, one.artifact, one.version, jvm.textAt(one.element, 'scope')].join(':').replace(/:+$/, '');
const dependenciesOf = (xml: string): string[] => jvm.readPom(xml).dependencies.map(notation);
const processorsOf = (xml: string): string[] => jvm.pomProcessors(xml).map(notation);
const propertiesOf = (xml: string): Record<string, string> =>
  Object.fromEntries([...jvm.readPom(xml).properties].map(([name, { text }]) => [name, text]));
const properties = (values: Record<string, string>): string =>
  `<properties>${Object.entries(values)
    .map(([name, value]) => `<${name}>${value}</${name}>`)
    .join('')}</properties>`;
const compiler = (...paths: string[]): string =>
  `<build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId><configuration><annotationProcessorPaths>${paths.map((one) => artifact(one, 'path')).join('')}</annotationProcessorPaths></configuration></plugin></plugins></build>`;

const INJECT = 'io.micronaut:micronaut-inject-java:${micronaut.version}';
const PROCESSOR = 'io.micronaut.validation:micronaut-validation-processor:${micronaut.validation.version}';
const VALIDATES = 'import javax.validation.Valid;\nclass A {}\n';
const WHOLE = {
  'pom.xml': service(
    properties({
      'jdk.version': '1.8',
      'micronaut.version': '3.10.4',
      'micronaut.data.version': '3.9.6',
      log: '1.2.11',
    }),
    dependencies(
      'io.micronaut:micronaut-http-server-netty:${micronaut.version}',
      'io.micronaut:micronaut-validation',
      'ch.qos.logback:logback-classic:${log}',
      'org.codehaus.groovy:groovy:3.0.9:test',
      'javax.inject:javax.inject:1',
    ),
    compiler('org.projectlombok:lombok:1.18.12', INJECT, 'io.micronaut:micronaut-validation:${micronaut.version}'),
  ),
  'src/main/java/A.java': VALIDATES,
  'src/main/resources/application.yml': 'a: 1\n',
};

test("a service on Micronaut's parent gets the platform, Java 17 and what was split out", async () => {
  const { text, found } = await upgraded(WHOLE);
  const xml = text('pom.xml');
  expect(jvm.readPom(xml).parent).toMatchObject({ group: 'io.micronaut.platform', version: '4.10.8' });
  expect(propertiesOf(xml)).toEqual({ 'jdk.version': '17', 'micronaut.version': '4.10.8', log: '1.5.29' });
  expect(dependenciesOf(xml)).toEqual([
    'io.micronaut:micronaut-http-server-netty',
    'io.micronaut.validation:micronaut-validation',
    'ch.qos.logback:logback-classic:${log}',
    'org.apache.groovy:groovy:4.0.28:test',
    'jakarta.inject:jakarta.inject-api:2.0.1',
    'io.micronaut:micronaut-jackson-databind',
    'org.yaml:snakeyaml::runtime',
  ]);
  expect(processorsOf(xml)).toEqual([
    'org.projectlombok:lombok:1.18.42',
    'io.micronaut:micronaut-inject-java:${micronaut.core.version}',
    PROCESSOR,
  ]);
  expect(xml).toContain('<annotationProcessorPaths combine.self="override">');
  expect(found).toEqual([]);
});

test('the layout of the files makes no difference but its own', async () => {
  const plain = await upgraded(WHOLE);
  const layouts = fc.record({
    ending: fc.constantFrom('\n', '\r\n'),
    unit: fc.constantFrom('\t', '    '),
    bom: fc.constantFrom('', '\uFEFF'),
  });
  await fc.assert(
    fc.asyncProperty(layouts, async ({ ending, unit, bom }) => {
      const laid = (text: string): string => bom + text.replaceAll('  ', unit).replaceAll('\n', ending);
      const { text } = await upgraded(
        Object.fromEntries(Object.entries(WHOLE).map(([file, one]) => [file, laid(one)])),
      );
      for (const file of plain.files) expect(text(file)).toBe(laid(plain.text(file)));
    }),
    { seed: 4, numRuns: 12 },
  );
});

test('an imported BOM brings no properties, so the POM gets those of its processors', async () => {
  const bom = `<dependencyManagement>${dependencies('io.micronaut:micronaut-bom:${mn}:import')}</dependencyManagement>`;
  const files = {
    'pom.xml': pom('', properties({ mn: '3.9.1' }), bom, compiler('io.micronaut:micronaut-inject-java:${mn}')),
  };
  const { text } = await upgraded(files);
  expect(propertiesOf(text('pom.xml'))).toEqual({ mn: '4.10.8', 'micronaut.core.version': '4.10.15' });
  expect((await upgraded(files, { to: '4.9.3' })).found).toEqual(['version-of-other-platform! pom.xml:4']);
});

test('with no platform and no list of processors, versions are written and the processor is found on the class path', async () => {
  const { text, found } = await upgraded({
    'pom.xml': pom('', dependencies('io.micronaut:micronaut-inject-java:3.9.1:provided')),
    'src/main/java/A.java': VALIDATES,
  });
  expect(dependenciesOf(text('pom.xml'))).toContain(`${PROCESSOR}:provided`);
  expect(propertiesOf(text('pom.xml'))).toEqual({
    'micronaut.core.version': '4.10.15',
    'micronaut.validation.version': '4.12.0',
  });
  expect(found).toEqual(['validation-added pom.xml']);
});

const ROOT = service(
  '<groupId>acme</groupId><artifactId>root</artifactId>',
  properties({ kt: '1.6.21' }),
  dependencies('org.yaml:snakeyaml'),
);
const REACTOR = {
  'pom.xml': ROOT,
  'a/pom.xml': pom('acme:root:1', dependencies('org.jetbrains.kotlin:kotlin-stdlib:${kt}')),
  'a/src/main/resources/application.yml': 'a: 1\n',
  'a/src/test/java/A.java': 'import io.micronaut.retry.annotation.Retryable;\nclass A {}\n',
};

test('a module adds only what it does not inherit, and moves a property in its parent, or else overrides it', async () => {
  const whole = await upgraded(REACTOR);
  expect(propertiesOf(whole.text('pom.xml'))).toEqual({ kt: '1.9.25' });
  expect(dependenciesOf(whole.text('a/pom.xml')).slice(1)).toEqual(['io.micronaut:micronaut-retry::test']);
  const alone = await upgraded(REACTOR, { own: /^a\// });
  expect(propertiesOf(alone.text('a/pom.xml'))).toEqual({ kt: '1.9.25' });
  expect(alone.found).toEqual(['version-not-moved! a/pom.xml:2']);
});

test('a class that only inherits its constraints gets their processor', async () => {
  const { text } = await upgraded({
    'api/pom.xml': service(),
    'api/src/main/java/Api.java': VALIDATES,
    'a/pom.xml': service(),
    'a/src/main/kotlin/B.kt': 'class B(val c: C) : Api {}\n',
    'b/pom.xml': service(),
    'b/src/main/kotlin/B.kt': 'class B(val api: Api) {}\n',
  });
  expect([processorsOf(text('a/pom.xml')), processorsOf(text('b/pom.xml'))]).toEqual([[PROCESSOR], []]);
});

test("another framework's module is left alone, and a plain library's javax goes to a person", async () => {
  const { changed, found } = await upgraded({
    'spring/pom.xml': pom(
      'org.springframework.boot:spring-boot-starter-parent:2.7.0',
      properties({ 'java.version': '11' }),
    ),
    'spring/src/main/java/A.java': VALIDATES,
    'spring/Dockerfile': 'FROM eclipse-temurin:11',
    'lib/pom.xml': pom('', dependencies('javax.validation:validation-api:2.0.1.Final')),
    'lib/src/main/java/A.java': VALIDATES,
  });
  expect(changed).toEqual([]);
  expect(found).toEqual(['javax-in-library! lib/src/main/java/A.java:1']);
});

test('what has no successor, or may hide beans of Micronaut 3, goes to a person', async () => {
  const { found } = await upgraded({
    'pom.xml': pom(
      'acme:outside:7',
      dependencies('io.micronaut.netflix:micronaut-netflix-hystrix'),
      dependencies('acme:micronaut-audit:1'),
    ),
  });
  expect(found).toEqual([
    'version-not-moved! pom.xml:2',
    'module-dropped! pom.xml:3',
    'library-of-micronaut-3! pom.xml:4',
  ]);
});

test.each([
  ['not well-formed', service('<dependencies>')],
  ['not UTF-8', Buffer.from(service('<name>é</name>'), 'latin1')],
  ['not UTF-8', Buffer.from(service(), 'utf16le')],
])('a POM that is %s is left, with its cause', async (cause, content) => {
  const { changed, findings } = await upgraded({ 'pom.xml': content, 'src/main/resources/application.yml': 'a: 1' });
  expect(changed).toEqual([]);
  expect(findings).toMatchObject([{ code: 'not-migrated', file: 'pom.xml', message: expect.stringContaining(cause) }]);
});
