import { expect, test } from 'vitest';
import { skillsIn } from '../repair/library.ts';
import { skillsFor, type Trial } from '../repair/trial.ts';

/** Those that a change which stays on its Node gets. */
const skills = skillsIn(import.meta.dirname).filter(({ node }) => node === undefined);

function causesOf(output: string): string[] {
  const trial = { evidence: { regressed: true }, output, newOutput: output, sightings: [] } as unknown as Trial;
  return skillsFor(trial, skills).map(({ name }) => name);
}

const WIRING =
  'io.micronaut.context.exceptions.BeanInstantiationException: Bean definition [lab.C] could not be loaded';
const BLOCKS =
  'io.micronaut.http.client.exceptions.HttpClientException: You are trying to run a BlockingHttpClient operation on a netty event loop thread. This is a common cause for bugs\n\tat io.micronaut.http.client.netty.DefaultHttpClient$1.exchange(DefaultHttpClient.java:571)';

const EXCERPTS: Record<string, string[]> = {
  'graphql-dependencies': [
    `${WIRING}\nCaused by: java.lang.NoClassDefFoundError: org/antlr/v4/runtime/misc/ParseCancellationException\n\tat graphql.kickstart.tools.SchemaParser$Companion.newParser(SchemaParser.kt:32)`,
    'Caused by: java.lang.NoClassDefFoundError: graphql/parser/ParserOptions',
    'GET /graphql?query=%7Bhello%7D: status was 200, and is now 404',
  ],
  'graphql-nullability': [
    '[ERROR] src/lab/HelloFetcher.kt: (8, 21) Type mismatch: inferred type is String? but String was expected',
    '[ERROR] src/lab/HelloFetcher.kt: (9, 41) Only safe (?.) or non-null asserted (!!.) calls are allowed on a nullable receiver of type String?',
    "The field at path '/nul' was declared as a non null type, but the code involved in retrieving data has wrongly returned a null value.",
  ],
  ktlint: [
    '[ERROR] src/main/kotlin/shop/Order.kt:3:1: Imports must be ordered in lexicographic order without any empty lines',
    'ktlint-maven-plugin:3.5.0:check (default-cli) on project kl: Kotlin source failed ktlint check. -> [Help 1]',
  ],
  'mapstruct-injection': [
    "[ERROR] Couldn't find type javax.inject.Singleton. Are you missing a dependency on your classpath?",
    `${WIRING}\nMessage: No bean of type [lab.OrderMapper] exists. `,
  ],
  'micronaut-security': [
    'GET /secret: body was empty, and is now {"_embedded":{"errors":[{"message":"Unauthorized"}]},"_links":{"self":{"hr…',
  ],
  'micronaut-filters': [
    '[ERROR] src/lab/App.java:[8,77] cannot find symbol\n  symbol:   class OncePerRequestHttpServerFilter',
    '[ERROR] src/lab/F.kt: (3, 33) Unresolved reference: OncePerRequestHttpServerFilter',
    `${BLOCKS}\n\tat lab.F.doFilter(App.java:23)`,
    'GET /oops: status was 500, and is now 200',
  ],
  'micronaut-http-client': [
    `${BLOCKS}\n\tat lab.C.show(App.java:30)`,
    "io.micronaut.http.client.exceptions.HttpClientResponseException: Client '/c': Internal Server Error",
    `${WIRING}\nMessage: At least one @Introduction method interceptor required, but missing for method: String x().`,
    '[ERROR] src/lab/App.java:[8,141] package io.micronaut.http.client does not exist',
  ],
  'micronaut-proxies': [
    '[ERROR] src/lab/App.java:[8,18] Cannot apply AOP advice to final class. Class must be made non-final to support proxying: lab.S',
    '[ERROR] src/lab/App.java:[8,42] Method defines AOP advice but is declared final.',
    'class lab.$S$Definition$Intercepted cannot inherit from final class lab.S',
  ],
  'micronaut-serialization': [
    'GET /invoices/1: body.issuedAt was 1700000000000, and is now "2023-11-14T22:13:20Z"',
    'GET /invoices: body.0.dueOn was [2023,11,14], and is now "2023-11-14"',
    'GET /invoices/1: body.items was [], and is now absent',
    'io.micronaut.serde.exceptions.SerdeException: No serializable introspection present for type I.',
    'Message: No bean of type [io.micronaut.http.server.exceptions.response.JsonErrorResponseBodyProvider<java.lang.Object>] exists. ',
    'Cannot encode value of argument [Item]. No possible encoders found for media type: [text/plain]',
    '{"message":"Required argument [Item whatever] not specified","path":"/whatever"}',
  ],
  'micronaut-validation': [
    '[ERROR] src/lab/App.java:[8,36] package javax.validation.constraints does not exist',
    '[ERROR] src/lab/F.kt: (2, 14) Unresolved reference: validation',
    'Message: No bean of type [jakarta.validation.Validator] exists. ',
    'Expected jakarta.validation.ConstraintViolationException to be thrown, but nothing was thrown.',
    'GET /min?n=0: status was 400, and is now 200',
  ],
  'micronaut-wiring': [
    'Message: Cannot invoke "io.micronaut.core.annotation.AnnotationValue.getAnnotationName()" because "annotationValue" is null',
    "Message: class shop.$Stock$Definition tried to access private method 'void shop.Stock.<init>()'",
    'Message: Multiple possible bean candidates found: [ExecutorService, ExecutorService]',
    'Message: No bean of type [shop.Stock] exists. ',
    'Message: No bean of type [com.fasterxml.jackson.databind.ObjectMapper] exists. ',
  ],
  'silent-tests': ['No longer runs (junit): services/shipping > shop.shipping.RatesTest > moreIsALargeOne'],
  'timestamp-precision': [
    'AssertionFailedError: expected: <2026-12-31T02:36:45.624890093Z> but was: <2026-12-31T02:36:45.624890Z>',
    'AssertionFailedError: expected: <2026-12-31T02:36:45.624890Z> but was: <2026-12-31T02:36:45.624890093Z>',
    'expected: 2026-12-31T02:36:45.917260025Z\n but was: 2026-12-31T02:36:45.917260Z',
  ],
};

test.each(Object.entries(EXCERPTS))('%s is the first cause named for its output', (name, outputs) => {
  for (const output of outputs) expect(causesOf(output)[0], output).toBe(name);
});

test.each([
  "TypeError: Cannot read properties of null (reading 'id')\n    at graphql.execute (src/graphql/resolver.js:3:1)",
  'GraphQLError: Cannot return null for non-nullable field Query.hello.',
  "src/graphql/Resolver.ts(3,1): error TS2322: Type 'string | null' is not assignable to type 'string'.",
  "Error: Nest can't resolve dependencies of the OrderMapper (?)",
  'No longer runs (jest): a.test.js > junit > works',
  'No longer runs (pytest): tests/test_a.py > test_b',
  'pydantic.ValidationError: 1 validation error for Order\nModuleNotFoundError: No module named graphql.core',
  'expected: "2026-12-31T02:36:45.624890093Z"\nactual  : "2026-12-31T02:36:45.62489Z"',
  'error[E0432]: unresolved import `validation`\n  left: 2026-12-31T02:36:45.624890093Z',
  '[ERROR] src/shop/Order.kt: (8, 21) Type mismatch: inferred type is String? but String was expected',
  'expected: <2026-12-31T02:36:45.624890093Z> but was: <2026-12-31T02:36:46.100000001Z>',
  'GET /invoices/1: status was 200, and is now 500\nGET /invoices/1: body.total was 42, and is now "42"',
  '[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD SUCCESS',
])('no JVM skill claims: %s', (output) => {
  expect(causesOf(output).filter((name) => name in EXCERPTS)).toEqual([]);
});
