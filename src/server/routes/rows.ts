import { createRoute } from '@hono/zod-openapi';
import { toCsv } from '../../integrations/csv.ts';
import type { App, Desk } from '../context.ts';
import { findRows, summariesOf } from '../read/summaries.ts';
import { pageQuery, rowFilter, rowPage, seenRows, versionQuery } from '../shapes/rows.ts';
import { json, REFUSED, textOf } from './describe.ts';

const CSV_COLUMNS = [
  ...['id', 'migration', 'target', 'status', 'reason.code', 'reason.message', 'risk', 'branch', 'costUsd'],
  ...['key', 'owners', 'pullRequest.url', 'note', 'changedAt'],
];
const CSV_BATCH = 1000;

export function addRowListRoutes(app: App, desk: Desk): void {
  app.openapi(
    createRoute({
      ...{ method: 'get', path: '/api/rows', operationId: 'listRows', summary: 'A page of up to 500 rows' },
      request: { query: pageQuery },
      responses: { 200: json(rowPage, '`total` counts all that match.'), ...REFUSED },
    }),
    async (c) => {
      const { total, entries, asOf } = await findRows(desk, c.req.valid('query'), c.var.bearer);
      const ids = entries.map(({ id }) => id);
      return c.json({ total, asOf, rows: await summariesOf(desk, ids) }, 200);
    },
  );

  app.openapi(
    createRoute({
      method: 'get',
      path: '/api/versions',
      operationId: 'listVersions',
      summary: 'The id and version of every row that matches, for a command on them all',
      request: { query: versionQuery },
      responses: { 200: json(seenRows, 'In the order asked for.'), ...REFUSED },
    }),
    async (c) => {
      const { asOf = Infinity, ...filter } = c.req.valid('query');
      const { entries } = await findRows(desk, filter, c.var.bearer);
      return c.json(
        { rows: entries.filter(({ since }) => since <= asOf).map(({ id, version }) => ({ id, version })) },
        200,
      );
    },
  );

  app.openapi(
    createRoute({
      ...{ method: 'get', path: '/api/rows.csv', operationId: 'exportRows', summary: 'Every row that matches, as CSV' },
      request: { query: rowFilter },
      responses: { 200: textOf('text/csv', 'UTF-8 with a BOM, and with formulas escaped.'), ...REFUSED },
    }),
    async (c) => {
      const ids = (await findRows(desk, c.req.valid('query'), c.var.bearer)).entries.map(({ id }) => id);
      const records: object[] = [];
      for (let start = 0; start < ids.length; start += CSV_BATCH) {
        const rows = await summariesOf(desk, ids.slice(start, start + CSV_BATCH));
        records.push(...rows.map((row) => ({ ...row, owners: row.owners.join(', '), note: row.cells.note })));
        // The board answers without I/O, and the loop shares this process.
        await new Promise(setImmediate);
      }
      // Without the BOM, Excel reads UTF-8 as its own code page.
      return c.body(`\ufeff${toCsv(records, CSV_COLUMNS)}`, 200, {
        'Content-Type': 'text/csv; charset=utf-8',
        'Content-Disposition': 'attachment; filename="drover.csv"',
      });
    },
  );
}
