import { setTimeout as sleep } from 'node:timers/promises';
import { DroverError } from '../../model/errors.ts';
import type { ForgeOptions } from '../forge.ts';
import { markOf } from './marks.ts';

const BEAT_MS = 1000;
const POLL_MS = 200;

interface Write<Result> {
  /** The same for every attempt at it. */
  key: string;
  /** The result, if an attempt has taken effect. */
  look(): Promise<Result | undefined>;
  write(): Promise<Result>;
}

/**
 * Gitea and GitLab look for a duplicate first and write later, so a repeat that overtakes a slow attempt takes effect
 * twice. A mark stands for each attempt until it is answered, and outlives a kill. The next attempt waits for its effect.
 */
export async function writeOnce<Result>(options: ForgeOptions, { key, look, write }: Write<Result>): Promise<Result> {
  const [mark, { signal }] = [markOf(options, key), options];
  while (!(await mark.claim())) {
    const found = await look();
    if (found !== undefined) {
      await mark.release();
      return found;
    }
    await sleep(POLL_MS, undefined, { signal }).catch(() => signal?.throwIfAborted());
  }
  let unanswered = false;
  const beat = setInterval(() => mark.renew().catch(() => {}), BEAT_MS).unref();
  try {
    const found = await look();
    if (found !== undefined) return found;
    return await write().catch((error: unknown) => {
      unanswered = !(error instanceof DroverError);
      throw error;
    });
  } finally {
    clearInterval(beat);
    if (!unanswered) await mark.release();
  }
}
