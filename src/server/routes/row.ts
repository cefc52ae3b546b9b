import { createRoute, z } from '@hono/zod-openapi';
import { maskLog } from '../../integrations/secrets.ts';
import { DroverError } from '../../model/errors.ts';
import type { App, Desk } from '../context.ts';
import { detailOf, gatesOf } from '../read/detail.ts';
import { idInPath } from '../shapes/common.ts';
import { diff, excerpt, rowDetail, transcript } from '../shapes/row-detail.ts';
import { json, REFUSED } from './describe.ts';

const MAX_TEXT_BYTES = 2 * 1024 * 1024;
const params = z.object({ id: idInPath });

const textIn = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

function missing(id: number, what: string): never {
  throw new DroverError('not-found', `Row ${id} has no ${what}.`);
}

export function addRowRoutes(app: App, desk: Desk): void {
  const { board, secrets } = desk;

  app.openapi(
    createRoute({
      ...{
        method: 'get',
        path: '/api/rows/{id}',
        operationId: 'getRow',
        summary: 'One row, with its evidence and events',
      },
      request: { params },
      responses: { 200: json(rowDetail, 'The row.'), ...REFUSED },
    }),
    async (c) => c.json(await detailOf(desk, c.req.valid('param').id), 200),
  );

  app.openapi(
    createRoute({
      ...{ method: 'get', path: '/api/rows/{id}/diff', operationId: 'getDiff', summary: "A row's change" },
      request: { params },
      responses: { 200: json(diff, 'Its first 2 MB, as git writes it.'), ...REFUSED },
    }),
    async (c) => {
      const { id } = c.req.valid('param');
      const change = (await board.row(id)).row.change ?? missing(id, 'change');
      const bytes = await board.attachment(change.diff);
      const omittedBytes = Math.max(bytes.length - MAX_TEXT_BYTES, 0);
      // A mask by shape could hide code from the person who reviews it.
      const text = secrets.maskKnown(textIn(bytes.subarray(0, MAX_TEXT_BYTES)));
      return c.json({ head: change.head, text, omittedBytes }, 200);
    },
  );

  app.openapi(
    createRoute({
      ...{ method: 'get', path: '/api/rows/{id}/logs/{log}', operationId: 'getLog', summary: "A gate's output" },
      request: { params: params.extend({ log: z.string().max(64) }) },
      responses: { 200: json(excerpt, 'Its last 2 MB, with its escape codes.'), ...REFUSED },
    }),
    async (c) => {
      const { id, log } = c.req.valid('param');
      const { row } = await board.row(id);
      const runs = [...gatesOf(row), ...(row.checks?.gates ?? [])].flatMap(({ before, after }) => [before, after]);
      if (!runs.some((run) => run?.log === log)) missing(id, 'such log');
      const bytes = await board.attachment(log);
      const omittedBytes = Math.max(bytes.length - MAX_TEXT_BYTES, 0);
      return c.json({ text: maskLog(secrets, textIn(bytes.subarray(omittedBytes))), omittedBytes }, 200);
    },
  );

  app.openapi(
    createRoute({
      method: 'get',
      path: '/api/rows/{id}/runs/{run}',
      operationId: 'getTranscript',
      summary: 'All that an agent was told, said and did in one run',
      request: { params: params.extend({ run: idInPath }) },
      responses: { 200: json(transcript, 'In order.'), ...REFUSED },
    }),
    async (c) => {
      const { id, run } = c.req.valid('param');
      if (!(await board.runs.of(id)).some((each) => each.id === run)) missing(id, `run ${run}`);
      return c.json({ entries: await board.runs.transcript(run) }, 200);
    },
  );
}
