import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import envPaths from 'env-paths';
import type { Board } from '../board/board.ts';
import { DroverError } from '../model/errors.ts';

const require = createRequire(import.meta.url);
export const VERSION: string = require('drover/package.json').version;
export const PACKAGE_DIR = dirname(require.resolve('drover/package.json'));

export const homeDir = (): string => resolve(process.env.DROVER_HOME || '.drover');

export const cacheDir = (): string => resolve(process.env.DROVER_CACHE || envPaths('drover', { suffix: '' }).cache);

export async function withBoard<Result>(
  use: (board: Board) => Promise<Result>,
  { create = false } = {},
): Promise<Result> {
  if (process.env.DROVER_DATABASE_URL) {
    const message = 'DROVER_DATABASE_URL is set, and this Drover keeps its board in SQLite only.';
    throw new DroverError('unsupported', message, 'Unset it.');
  }
  const { openBoard } = await import('../board/open-board.ts');
  const board = await openBoard({ home: homeDir(), version: VERSION, create });
  try {
    return await use(board);
  } finally {
    await board.close();
  }
}
