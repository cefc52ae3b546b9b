import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { AxeResults } from 'axe-core';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect } from 'vitest';
import { startBrowser } from './chromium.ts';
import { test } from './story.ts';

const PATIENCE_MS = 60_000;

export const eventually = <Value>(read: () => Promise<Value>) => expect.poll(read, { timeout: PATIENCE_MS });

/** A `test` whose stories each have a user and a page. One fails if its page throws, or breaks its security policy. */
export function webStories() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await startBrowser();
  });
  afterAll(() => browser?.close());
  return test.extend<{ page: Page }>({
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
    page: async ({}, use) => {
      const page = await browser.newPage({ viewport: { width: 1360, height: 800 } });
      const errors: string[] = [];
      page.setDefaultTimeout(PATIENCE_MS);
      page.on('pageerror', ({ message }) => errors.push(message));
      page.on(
        'console',
        (message) => /Content Security Policy|Trusted/.test(message.text()) && errors.push(message.text()),
      );
      await use(page);
      await page.close();
      expect(errors).toEqual([]);
    },
  });
}

/** What axe finds against all of its rules: WCAG 2.2 AA, and its best practices. */
export async function accessibilityFlaws(page: Page): Promise<string[]> {
  await page.evaluate(await readFile(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8'));
  const { violations }: AxeResults = await page.evaluate("axe.run({ rules: { 'target-size': { enabled: true } } })");
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 150)} ${failureSummary}`),
  );
}
