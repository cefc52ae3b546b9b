import { dollars } from '../../model/spend.ts';
import { migrationsNamed } from '../migrations-named.ts';
import { withBoard } from '../settings.ts';
import { spendTable, totalOf } from '../views/spend.ts';
import { columns, nameOf, oneLine, paint, print } from '../views/text.ts';

const LISTED_ROWS = 10;

export function spend(name: string | undefined, { json }: { json?: boolean }): Promise<void> {
  return withBoard(async (board) => {
    const migrations = [];
    for (const migration of await migrationsNamed(board, name)) {
      const steps = await board.runs.spend({ migration });
      const rows = (await board.list({ migration }))
        .flatMap(({ row }) => (row.costUsd === undefined ? [] : { row, usd: row.costUsd }))
        .sort((a, b) => b.usd - a.usd);
      if (steps.length > 0) migrations.push({ migration, steps, rows });
    }
    if (json) {
      const listed = migrations.map(({ migration, steps, rows }) => ({
        ...{ migration, ...totalOf(steps), steps },
        rows: rows.map(({ row: { id, target }, usd }) => ({ id, target, usd })),
      }));
      return print(JSON.stringify({ migrations: listed }, null, 2));
    }
    if (migrations.length === 0) return print('No model has been called.');
    for (const { migration, steps, rows } of migrations) {
      const dearest = rows.slice(0, LISTED_ROWS).map(({ row, usd }) => [`  #${row.id}`, nameOf(row), dollars(usd)]);
      print(paint('bold', oneLine(migration)), ...spendTable(steps), '', 'The dearest rows:', ...columns(dearest), '');
    }
  });
}
