import { shrinkFile, trimBoard } from '../../board/gc/trim-board.ts';
import { isDead, isElsewhere } from '../../board/holder.ts';
import { DroverError } from '../../model/errors.ts';
import { trimCache } from '../../workspace/cache/trim-cache.ts';
import { boardOptions, boardPlace, cacheDir, homeDir } from '../settings.ts';
import { GB, type GcReport, gcLines } from '../views/gc.ts';
import { print } from '../views/text.ts';
import { withDatabase } from '../with-database.ts';

interface GcFlags {
  cacheGb: number;
  cacheDays: number;
  logDays: number;
  only?: 'cache' | 'board';
  shrink?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

export async function gc(flags: GcFlags): Promise<void> {
  const { only, shrink, dryRun = false, json } = flags;
  if (shrink && (only === 'cache' || boardOptions().postgres))
    throw new DroverError('usage', '--shrink is for a board on SQLite. PostgreSQL uses freed space again by itself.');
  // The cache goes first: on a full disk, the board cannot be written until there is room.
  const cache = only === 'board' ? null : await cachePart(flags);
  const board = only === 'cache' ? null : await boardPart(flags);
  const report: GcReport = { dryRun, cache, board };
  print(...(json ? [JSON.stringify(report, null, 2)] : gcLines(report)));
}

async function cachePart({ cacheGb, cacheDays: days, dryRun }: GcFlags): Promise<GcReport['cache']> {
  const limits = { maxBytes: cacheGb * GB, days, dryRun, home: homeDir(), isDead, isElsewhere };
  return { path: cacheDir(), ...(await trimCache(cacheDir(), limits)) };
}

function boardPart({ logDays: days, shrink, dryRun }: GcFlags): Promise<GcReport['board']> {
  return withDatabase({}, async (db) => ({
    place: boardPlace(),
    ...(await trimBoard(db, { days, dryRun })),
    shrunk: shrink && !dryRun ? await shrinkFile(db) : undefined,
  }));
}
