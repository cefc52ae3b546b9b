import { jvm } from 'drover/toolkit';
import { expect, test } from 'vitest';
import { service, upgraded } from '../../../../tests/support/micronaut-scripts.ts';

test.each([
  [
    'application.yml',
    'micronaut:\n  security.token:\n    jwt:\n      cookie:\n        enabled: true\n  http.services:\n    a.pool.maxConnections: 2\n',
  ],
  [
    'application-test.properties',
    'micronaut.security.token.jwt.cookie.enabled=true\nmicronaut.http.services.a.pool.max-connections=2\n',
  ],
])('the keys of %s are renamed', async (file, content) => {
  const { text, found } = await upgraded({ 'pom.xml': service(), [file]: content });
  expect(jvm.settingsIn(file, text(file)).map(({ key }) => key)).toEqual([
    'micronaut.security.token.cookie.enabled',
    'micronaut.http.services.a.pool.max-concurrent-http1-connections',
  ]);
  expect(found).toEqual([]);
});

test('a file whose keys cannot all be renamed keeps them all', async () => {
  const content =
    'netty.responses.file.cache-seconds: 1\nmicronaut.security.token:\n  jwt.bearer.prefix: a\n  jwt.cookie.enabled: true\n  cookie.enabled: false\n';
  const { text, found } = await upgraded({ 'pom.xml': service(), 'application.yml': content });
  expect(text('application.yml')).toBe(content);
  expect(found).toContain('not-migrated! application.yml');
});

test('settings that Micronaut 4 would silently ignore go to a person', async () => {
  const { found } = await upgraded({
    'pom.xml': service(),
    'application.yml':
      'micronaut.server.cors.configurations:\n  a.allowedOrigins: [https://a.example]\n  b.allowedOrigins: ["^https://.*$"]\n',
    'application-ec2.yml': 'micronaut.serde.write-dates-as-timestamps: true\n',
    'deploy/pod.yaml': 'env:\n  - name: MICRONAUT_SECURITY_TOKEN_JWT_COOKIE_ENABLED\n',
  });
  expect(found).toEqual([
    'origins-not-patterns! application.yml:3',
    'key-removed! application-ec2.yml:1',
    'cloud-not-detected! application-ec2.yml:1',
    'old-key! deploy/pod.yaml:2',
  ]);
});

test('Logback loses withJansi and nothing else', async () => {
  const xml = '<configuration>\n  <appender>\n    <withJansi>true</withJansi>\n  </appender>\n</configuration>\n';
  const { text } = await upgraded({ 'pom.xml': service(), 'logback.xml': xml });
  expect(text('logback.xml')).toBe(xml.replace(/ +<withJansi.*\n/, ''));
});
