import { type Browser, chromium } from 'playwright-core';
import { programsOnPath } from '../../src/workspace/toolchains/installed.ts';

/** Debian's Chromium. It can reach nothing but loopback, so a page that needs an outside host fails here. */
export function startBrowser(): Promise<Browser> {
  const [executablePath] = programsOnPath('chromium', process.env);
  if (!executablePath) throw new Error('This needs Chromium. Run: sudo apt-get install chromium');
  const args = ['--disable-quic', '--disable-sync', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  return chromium.launch({ executablePath, args, env: { PATH: process.env.PATH ?? '', HOME: process.env.HOME ?? '' } });
}
