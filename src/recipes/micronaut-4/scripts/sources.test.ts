import { expect, test } from 'vitest';
import { dependencies, service, type Upgraded, upgraded } from '../../../../tests/support/micronaut-scripts.ts';

const inService = (files: Record<string, string | Uint8Array>, ...notations: string[]): Promise<Upgraded> =>
  upgraded({ 'pom.xml': service(dependencies('io.micronaut:micronaut-validation', ...notations)), ...files });
const JWT = 'io.micronaut.security.token.jwt';

test.each([
  [
    'A.java',
    'import javax.inject.*;\nclass A { @javax.validation.Valid int a; }',
    'import jakarta.inject.*;\nclass A { @jakarta.validation.Valid int a; }',
  ],
  [
    'A.groovy',
    'import static javax.persistence.GenerationType.AUTO',
    'import static jakarta.persistence.GenerationType.AUTO',
  ],
  ['A.kt', 'import javax.inject.Inject\nimport jakarta.inject.Inject\n', 'import jakarta.inject.Inject\n'],
  [
    'A.kt',
    'val a = "{javax.validation.constraints.Size.message}"',
    'val a = "{jakarta.validation.constraints.Size.message}"',
  ],
  [
    'A.kt',
    'import javax.annotation.*\n@PreDestroy fun a(b: Resource) {}',
    'import jakarta.annotation.PreDestroy\n@PreDestroy fun a(b: Resource) {}',
  ],
  [
    'A.java',
    'import javax.annotation.*;\nclass A { @PreDestroy void a(@Nullable A b) {} }',
    'import javax.annotation.*;\nimport jakarta.annotation.PreDestroy;\nclass A { @PreDestroy void a(@Nullable A b) {} }',
  ],
  [
    'A.kt',
    `import ${JWT}.render.*\nval a: TokenRenderer`,
    'import io.micronaut.security.token.render.TokenRenderer\nval a: TokenRenderer',
  ],
  [
    'A.kt',
    `import ${JWT}.generator.claims.JwtClaims\nval a = JwtClaims.JWT_ID`,
    'import io.micronaut.security.token.Claims\nval a = Claims.TOKEN_ID',
  ],
  [
    'A.kt',
    'import io.micronaut.transaction.annotation.TransactionalAdvice\nimport javax.transaction.Transactional\n@TransactionalAdvice fun a() {}',
    'import jakarta.transaction.Transactional\n@io.micronaut.transaction.annotation.Transactional fun a() {}',
  ],
  [
    'A.java',
    'import io.micronaut.security.rules.*;\n@Secured(SecurityRule.IS_ANONYMOUS) class A implements SecurityRule {}',
    'import io.micronaut.http.HttpRequest;\nimport io.micronaut.security.rules.*;\n@Secured(SecurityRule.IS_ANONYMOUS) class A implements SecurityRule<HttpRequest<?>> {}',
  ],
])('names move in %s: %s', async (file, before, after) => {
  expect((await inService({ [file]: before })).text(file)).toBe(after);
});

test("the JDK's javax, JSR 305's, comments and strings stay", async () => {
  const names = [
    'crypto.Cipher',
    'sql.DataSource',
    'net.ssl.*',
    'transaction.xa.Xid',
    'annotation.Nullable',
    'annotation.processing.Generated',
    'injection.A',
  ];
  const source = `${names.map((name) => `import javax.${name};\n`).join('')}// javax.inject.Inject\nclass A { String a = "javax.inject.Inject"; }`;
  expect((await inService({ 'A.java': source })).text('A.java')).toBe(source);
});

test("mail moves only with Micronaut's own module for it", async () => {
  const files = { 'A.kt': 'import javax.mail.Session' };
  expect((await inService(files)).text('A.kt')).toContain('javax');
  expect((await inService(files, 'io.micronaut.email:micronaut-email-javamail')).text('A.kt')).toContain('jakarta');
});

test('message bundles and service files follow', async () => {
  const bundle = 'src/main/resources/ValidationMessages.properties';
  const { text, files } = await inService({
    [bundle]: '# javax.validation.constraints.A\njavax.validation.constraints.Size.message=Too long\n',
    'META-INF/services/javax.validation.ConstraintValidator': 'a.B',
  });
  expect(text(bundle)).toBe('# javax.validation.constraints.A\njakarta.validation.constraints.Size.message=Too long\n');
  expect(files.filter((file) => file.startsWith('META'))).toEqual([
    'META-INF/services/jakarta.validation.ConstraintValidator',
  ]);
});

const BEANS = 'import io.micronaut.context.annotation.Factory\nimport jakarta.inject.Singleton\n';

test.each([
  [
    'only injected',
    '@Singleton\nobject Stock { fun a() = 1 }',
    'class B(val stock: Stock, val c: List<Stock>)',
    'class',
    [],
  ],
  [
    'called by its name',
    '@Singleton\nobject Stock { fun a() = 1 }',
    'val b = Stock.a()',
    'object',
    ['object-is-bean A.kt:4'],
  ],
  ['passed as a value', '@Singleton\nobject Stock', 'val b = c ?: Stock', 'object', ['object-is-bean A.kt:4']],
  ['a holder of constants', '@Singleton\nobject Stock { const val A = 1 }', '', 'object', ['object-is-bean A.kt:4']],
  ['a static factory', '@Factory\nobject Stock { @JvmStatic @Singleton fun a() = B() }', '', 'object', []],
  ['no bean', '@Suppress("a")\nobject Stock', '', 'object', []],
])('an object that is %s', async (_, object, user, keyword, findings) => {
  const { text, found } = await inService({ 'A.kt': `${BEANS}${object}\n`, 'B.kt': user });
  expect(text('A.kt')).toContain(`\n${keyword} Stock`);
  expect(found).toEqual(findings);
});

test('clients keep their fallbacks', async () => {
  const client = 'import io.micronaut.http.client.annotation.Client\n\n@Client("/a")\ninterface A\n';
  expect((await inService({ 'A.kt': client })).text('A.kt')).toBe(client);
  const { text } = await inService({
    'A.kt': client,
    'B.kt': 'import io.micronaut.retry.annotation.Fallback\n@Fallback\nclass B : A\n',
  });
  expect(text('A.kt')).toBe(
    client.replace('\n\n', '\nimport io.micronaut.retry.annotation.Recoverable\n\n@Recoverable\n'),
  );
});

test("a fallback for another module's client goes to a person", async () => {
  const { found } = await inService({
    'B.kt': 'import io.micronaut.retry.annotation.Fallback\n@Fallback\nclass B : A\n',
  });
  expect(found).toEqual(['fallback-not-called! B.kt:2']);
});

test('what compiles and behaves otherwise goes to a person', async () => {
  const source = `import io.micronaut.http.server.exceptions.ExceptionHandler
import io.micronaut.http.server.cors.CrossOrigin
import javax.persistence.*
class A : ExceptionHandler<E, HttpResponse<*>>
class B : ExceptionHandler<E, String>
@CrossOrigin("https://a.example") fun c() {}
@CrossOrigin fun d() {}
@GeneratedValue(strategy = GenerationType.IDENTITY) val e = 1
@GeneratedValue val f = context.registerSingleton(g)
`;
  expect((await inService({ 'A.kt': source }, 'io.micronaut.data:micronaut-data-hibernate-jpa')).found).toEqual([
    'exception-handler-status! A.kt:5',
    'singleton-not-replaced! A.kt:9',
    'cross-origin-widened! A.kt:7',
    'hibernate-sequences! A.kt:9',
  ]);
});

test('a source that cannot be read is left whole, and goes to a person if it has anything to move', async () => {
  const { changed, findings } = await inService({
    'A.java': 'import javax.inject.Inject;\nclass A { int = = 1; }',
    'B.java': Buffer.from('import javax.annotation.security.RolesAllowed; // é', 'latin1'),
    'C.java': Buffer.from('class C {} // é', 'latin1'),
  });
  expect(changed).toEqual(['pom.xml']);
  expect(findings.map(({ message, needsPerson }) => needsPerson && message)).toEqual([
    'A.java does not parse: there is a syntax error on line 2. It was left as it is.',
    'B.java is not UTF-8 text. It was left as it is.',
  ]);
});
