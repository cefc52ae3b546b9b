import { openBoard } from '../../src/board/open-board.ts';
import { startServer } from '../../src/server/start-server.ts';
import { code, page, table } from './markdown.ts';

interface Operation {
  summary: string;
  parameters?: { name: string; in: string }[];
}

/** From the document that a server gives, on a board in memory. */
export async function routesPage(): Promise<string> {
  const board = await openBoard({ home: import.meta.dirname, version: '0.0.0', create: false });
  const address = { host: '127.0.0.1', port: 0 };
  const server = await startServer({ ...address, board, env: {}, page: '', version: '', maxJobs: 1, warn() {} });
  try {
    const response = await fetch(`${server.url}/openapi.json`);
    const { paths } = (await response.json()) as { paths: Record<string, Record<string, Operation>> };
    const rows = Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, { summary, parameters = [] }]) => [
        code(`${method.toUpperCase()} ${path}`),
        summary,
        parameters.flatMap((parameter) => (parameter.in === 'query' ? code(parameter.name) : [])).join(', '),
      ]),
    );
    const intro = '`/openapi.json` has their shapes, and [HTTP API](../api.md) has tokens, stale writes and errors.';
    return page('Routes', intro, table(['Route', 'Gives or does', 'Query'], rows));
  } finally {
    await server.close();
    await board.close();
  }
}
