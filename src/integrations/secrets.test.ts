import { expect, test } from 'vitest';
import { secretsIn } from './secrets.ts';

const env = {
  MY_TOKEN: 'p@ss "word"$&',
  DB: 'postgres://app:hunter2222@db/app',
  ODD: 'named-on-purpose',
  PWD: '/srv/application',
};
const { mask, maskKnown } = secretsIn(env, ['ODD']);

test.each([
  [`a ${env.MY_TOKEN} b`, 'a [masked MY_TOKEN] b'],
  [JSON.stringify(env.MY_TOKEN), '"[masked MY_TOKEN]"'],
  [encodeURIComponent(env.MY_TOKEN), '[masked MY_TOKEN]'],
  ['login hunter2222 in /srv/application, named-on-purpose', 'login [masked DB] in /srv/application, [masked ODD]'],
  [`ghp_${'a1'.repeat(18)}`, '[masked]'],
  ['https://pat:abc@example.com', 'https://pat:[masked]@example.com'],
  ['-----BEGIN RSA PRIVATE KEY-----\nMII\n-----END RSA PRIVATE KEY-----\nafter', '[masked]\nafter'],
])('masks %#', (text, masked) => {
  expect(mask(text)).toBe(masked);
});

test("a prompt keeps a repository's own text", () => {
  const text = 'https://pat:abc@example.com hunter2222';
  expect(maskKnown(`${text} ${env.ODD}`)).toBe(`${text} [masked ODD]`);
});
