import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import envPaths from 'env-paths';
import type { Board } from '../board/board.ts';
import type { BoardOptions } from '../board/open-board.ts';
import { placeOf } from '../board/place-of.ts';
import { DroverError } from '../model/errors.ts';

const require = createRequire(import.meta.url);
export const VERSION: string = require('drover/package.json').version;
export const PACKAGE_DIR = dirname(require.resolve('drover/package.json'));

export const homeDir = (): string => resolve(process.env.DROVER_HOME || '.drover');

export const cacheDir = (): string => resolve(process.env.DROVER_CACHE || envPaths('drover', { suffix: '' }).cache);

const LEASE_SECONDS = { min: 5, max: 3600 };

export function boardOptions(): Omit<BoardOptions, 'create'> {
  const { DROVER_DATABASE_URL, DROVER_LEASE_SECONDS = '60' } = process.env;
  const [url, seconds] = [DROVER_DATABASE_URL?.trim(), Number(DROVER_LEASE_SECONDS)];
  if (url && !(seconds >= LEASE_SECONDS.min && seconds <= LEASE_SECONDS.max))
    throw new DroverError('usage', `DROVER_LEASE_SECONDS must be from ${LEASE_SECONDS.min} to ${LEASE_SECONDS.max}.`);
  const warn = (text: string): void => void process.stderr.write(`${text}\n`);
  return { home: homeDir(), version: VERSION, postgres: url ? { url, warn, leaseMs: seconds * 1000 } : undefined };
}

export const boardPlace = (): string => placeOf(boardOptions());

export async function withBoard<Result>(
  use: (board: Board) => Promise<Result>,
  { create = false } = {},
): Promise<Result> {
  const { openBoard } = await import('../board/open-board.ts');
  const board = await openBoard({ ...boardOptions(), create });
  try {
    return await use(board);
  } finally {
    await board.close();
  }
}
