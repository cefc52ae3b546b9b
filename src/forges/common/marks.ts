import { createHash } from 'node:crypto';
import { mkdir, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf } from '../../model/errors.ts';
import type { Commons } from '../../model/worker.ts';
import type { ForgeOptions } from '../forge.ts';

/** How long a forge gets to finish a write after its sender stopped listening. */
const GRACE_MS = 5000;

/** Says that a write is under way, until it is released or no longer renewed. */
interface Mark {
  /** `false` while another attempt has it. */
  claim(): Promise<boolean>;
  renew(): Promise<unknown>;
  release(): Promise<unknown>;
}

export function markOf({ cacheDir, commons }: ForgeOptions, key: string): Mark {
  const name = createHash('sha256').update(key).digest('hex');
  if (commons) return sharedMark(commons, `attempt:${name}`);
  const file = join(cacheDir, 'forge-attempts', name);
  return { claim: () => claim(file), renew: () => utimes(file, new Date(), new Date()), release: () => release(file) };
}

function sharedMark(commons: Commons, name: string): Mark {
  return {
    async claim() {
      let isFree = false;
      await commons.change<number>(name, (touched) => {
        isFree = touched === undefined || isOld(touched);
        return isFree ? Date.now() : touched;
      });
      return isFree;
    },
    renew: () => commons.change<number>(name, (touched) => touched && Date.now()),
    release: () => commons.change(name, () => undefined),
  };
}

const isOld = (touched: number): boolean => Math.abs(Date.now() - touched) > GRACE_MS;

/** Without a cache to write to, the forge's own check is all there is. */
async function claim(mark: string): Promise<boolean> {
  await mkdir(dirname(mark), { recursive: true, mode: 0o700 }).catch(() => {});
  try {
    await writeFile(mark, '', { flag: 'wx' });
    return true;
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') return true;
    if (!(await hasLapsed(mark))) return false;
    return (await release(mark)) ? claim(mark) : true;
  }
}

async function hasLapsed(mark: string): Promise<boolean> {
  const touched = (await stat(mark).catch(() => undefined))?.mtimeMs;
  return touched !== undefined && isOld(touched);
}

function release(mark: string): Promise<boolean> {
  return rm(mark, { force: true }).then(
    () => true,
    () => false,
  );
}
