import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { largeBoard } from '../../tests/support/large-board.ts';
import { clientOf } from '../../tests/support/serve.ts';
import type { Board } from '../board/board.ts';
import { stagePicking } from '../board/fixture.ts';
import { openBoard } from '../board/open-board.ts';
import { type Patch, STATUSES } from '../model/row.ts';
import { type Server, type ServerOptions, startServer } from './start-server.ts';

interface Served extends ReturnType<typeof clientOf>, Pick<Server, 'url' | 'routes'> {
  /** On a connection of its own, as another process would have. */
  board: Board;
  operator: string;
  viewer: string;
  warnings: string[];
  /** Writes to a row as a stage does. */
  write(id: number, patch: Patch): Promise<void>;
}

/** A server on loopback, on a made-up board of this many rows. `call` and `get` use the token of the operator ada. */
export async function served(rows: number, options: Partial<ServerOptions> = {}): Promise<Served> {
  const home = await mkdtemp(join(tmpdir(), 'drover-server-'));
  await largeBoard(home, rows);
  const open = (): Promise<Board> => openBoard({ home, version: '1.0.0', create: false });
  const [own, board] = [await open(), await open()];
  const warnings: string[] = [];
  const server = await startServer({
    ...{ board: own, env: {}, host: '127.0.0.1', port: 0, page: '<script>1</script>', version: '1.0.0' },
    ...{ maxJobs: 3, warn: (text: string) => void warnings.push(text), ...options },
  });
  onTestFinished(async () => {
    await server.close();
    await Promise.all([own.close(), board.close()]);
    await rm(home, { recursive: true });
  });
  const operator = await board.tokens.create({ name: 'ada', role: 'operator', owners: ['@acme/payments'] });
  const viewer = await board.tokens.create({ name: 'bo', role: 'viewer', owners: [] });
  async function write(id: number, patch: Patch): Promise<void> {
    const queue = board.queue({ migration: (await board.row(id)).row.migration, ids: [id] }, [
      stagePicking({ status: STATUSES }),
    ]);
    await queue.wakeAll({ recheck: false });
    const claim = await queue.claim();
    await claim?.write({ action: 'write', patch }).finally(() => claim.release());
  }
  return { ...server, ...clientOf(server.url, operator), board, operator, viewer, warnings, write };
}
