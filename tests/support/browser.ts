import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { AxeResults } from 'axe-core';
import { type Browser, chromium, type Page } from 'playwright-core';
import { programsOnPath } from '../../src/workspace/toolchains/installed.ts';

/** Debian's Chromium. It can reach nothing but loopback, so a page that needs an outside host fails here. */
export function startBrowser(): Promise<Browser> {
  const [executablePath] = programsOnPath('chromium', process.env);
  if (!executablePath) throw new Error('This needs Chromium. Run: sudo apt-get install chromium');
  const args = ['--disable-quic', '--disable-sync', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  return chromium.launch({ executablePath, args, env: { PATH: process.env.PATH ?? '', HOME: process.env.HOME ?? '' } });
}

/** What axe finds against all of its rules: WCAG 2.2 AA, and its best practices. */
export async function accessibilityFlaws(page: Page): Promise<string[]> {
  await page.evaluate(await readFile(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8'));
  const { violations }: AxeResults = await page.evaluate("axe.run({ rules: { 'target-size': { enabled: true } } })");
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 150)} ${failureSummary}`),
  );
}
