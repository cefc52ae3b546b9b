import { createRoute, z } from '@hono/zod-openapi';
import { cellOf } from '../../board/seen.ts';
import { refuseTicketEdit } from '../../integrations/linear/ticket.ts';
import { DroverError } from '../../model/errors.ts';
import type { App, Desk } from '../context.ts';
import { summaryOf } from '../read/summaries.ts';
import { problemOf } from '../refusal.ts';
import { idInPath } from '../shapes/common.ts';
import {
  type CommandResults,
  cellEdit,
  commandRequest,
  commandResults,
  rowSummary,
  staleEdit,
} from '../shapes/rows.ts';
import { json, jsonBody, REFUSED } from './describe.ts';

/** The same value may be about another commit or question by now. */
const NEEDS_VERSION = ['risk', 'status'];

function refusalIn(error: unknown): DroverError {
  if (error instanceof DroverError) return error;
  throw error;
}

export function addSteeringRoutes(app: App, desk: Desk): void {
  const { board, catalogue } = desk;

  app.openapi(
    createRoute({
      method: 'put',
      path: '/api/rows/{id}/cells/{cell}',
      operationId: 'setCell',
      summary: 'Edit a cell, unless it has changed since you saw it',
      request: { params: z.object({ id: idInPath, cell: z.string().max(64) }), body: jsonBody(cellEdit) },
      responses: {
        200: json(rowSummary, 'The row as it now is.'),
        409: json(staleEdit, 'It has changed. `current` is the newer value.'),
        ...REFUSED,
      },
    }),
    async (c) => {
      const { id, cell } = c.req.valid('param');
      const { value, previous, version } = c.req.valid('json');
      if (version === undefined && NEEDS_VERSION.includes(cell)) {
        throw new DroverError('bad-request', `An edit of ${cell} needs the row's version.`);
      }
      refuseTicketEdit((await board.row(id)).row, cell);
      const seen = { version, cells: { [cell]: previous } };
      const refusal = await board.set(id, cell, value, c.var.bearer.name, seen).then(() => undefined, refusalIn);
      if (refusal && refusal.code !== 'stale') throw refusal;
      await catalogue.refresh();
      const stored = await board.row(id);
      const row = summaryOf(desk, stored);
      if (!refusal) return c.json(row, 200);
      return c.json(
        { error: problemOf(refusal), current: cell === 'status' ? row.status : cellOf(row.cells, cell), row },
        409,
      );
    },
  );

  app.openapi(
    createRoute({
      method: 'post',
      path: '/api/commands',
      operationId: 'sendCommand',
      summary: 'Retry, approve, reject or skip up to 1,000 rows, with a result for each',
      request: { body: jsonBody(commandRequest) },
      responses: {
        200: json(
          commandResults,
          'For each row its new `status`, or the `error` with which it refused, such as `stale`.',
        ),
        ...REFUSED,
      },
    }),
    async (c) => {
      const { command, rows } = c.req.valid('json');
      const results: CommandResults['results'] = [];
      for (const { id, version } of rows) {
        const result = board.command(id, command, c.var.bearer.name, { version }).then(
          ({ status }) => ({ id, status }),
          (error) => ({ id, error: problemOf(refusalIn(error)) }),
        );
        results.push(await result);
        // The board answers without I/O, and the loop shares this process.
        await new Promise(setImmediate);
      }
      return c.json({ results }, 200);
    },
  );
}
