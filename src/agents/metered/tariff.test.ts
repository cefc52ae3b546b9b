import { expect, test } from 'vitest';
import type { Endpoint } from './endpoint.ts';
import { tariffOf } from './tariff.ts';

const anthropic: Endpoint = { protocol: 'anthropic', url: 'http://127.0.0.1/v1', keyEnv: 'KEY' };
const openai: Endpoint = { ...anthropic, protocol: 'responses' };
const compatible: Endpoint = { ...anthropic, protocol: 'chat' };
const million = { input: 1e6, cacheRead: 0, cacheWrite: 0, output: 1e6 };
const fallback = { input: 7, output: 7 };

test('a given price comes first, even 0, then the list, then the fallback, then a high one', () => {
  const charges = [
    tariffOf('claude-haiku-4-5', anthropic, { given: { input: 0, output: 0 }, fallback }),
    tariffOf('claude-haiku-4-5', anthropic, { fallback }),
    tariffOf('unheard-of', anthropic, { fallback }),
    tariffOf('unheard-of', anthropic, {}),
  ].map((tariff) => tariff.charge(million));
  expect(charges.map(({ usd }) => usd)).toEqual([0, 6, 14, 90]);
  expect(charges.map(({ assumed }) => assumed)).toEqual([false, false, false, true]);
});

test('tokens from and for the cache have their own prices', () => {
  const usage = { input: 3e6, cacheRead: 1e6, cacheWrite: 1e6, output: 0 };
  expect(tariffOf('claude-haiku-4-5', anthropic, {}).charge(usage).usd).toBeCloseTo(1 + 0.1 + 1.25);
});

test.for([100, 199_000, 500_000])('the reservation covers %i bytes, all written to the cache', (bytes) => {
  for (const given of [undefined, fallback]) {
    const tariff = tariffOf('claude-sonnet-4-5', anthropic, { given });
    const input = bytes + 2000;
    const dearest = tariff.charge({ input, cacheRead: 0, cacheWrite: input, output: 100 });
    expect(tariff.most(bytes, 100).usd).toBeGreaterThanOrEqual(dearest.usd);
  }
});

test('a long input has the dearer price', () => {
  expect(tariffOf('claude-sonnet-4-5', anthropic, {}).charge(million).usd).toBe(6 + 22.5);
});

test("another's server is priced only where its host and the very name are listed", () => {
  const isAssumed = (id: string, url: string): boolean =>
    tariffOf(id, { ...compatible, url }, {}).charge(million).assumed;
  expect(isAssumed('gpt-5-nano', compatible.url)).toBe(true);
  expect(isAssumed('gpt-5-nano-tuned', 'https://api.openai.com/v1')).toBe(true);
  expect(isAssumed('gpt-5-nano', 'https://api.openai.com/v1')).toBe(false);
});

test('a listing with no price is not free', () => {
  expect(tariffOf('omni-moderation-latest', openai, {}).charge(million)).toMatchObject({ usd: 90, assumed: true });
});
