import type { WorkerSummary } from '../../model/worker.ts';
import { columns, oneLine } from './text.ts';

const NAMED_ROWS = 5;

/** `declined` gives, for each row that no worker will take, one reason. */
export function workerLines(workers: readonly WorkerSummary[], declined: ReadonlyMap<number, string>): string[] {
  if (workers.length === 0) return [];
  const table = columns([
    ['worker', 'state', 'busy', 'rows', 'serves'],
    ...workers.map(({ name, state, slots, rows, migrations }) => [
      ...[oneLine(name), state, `${rows.length}/${slots}`, rows.map((id) => `#${id}`).join(' ') || '-'],
      migrations.flatMap(({ migration, refusal }) => (refusal ? [] : migration)).join(' ') || '-',
    ]),
  ]);
  const refusals = workers.flatMap(({ name, migrations }) =>
    migrations.flatMap(({ migration, refusal }) =>
      refusal ? oneLine(`${name} does not serve ${migration}. ${refusal}`) : [],
    ),
  );
  const rows = [...declined].slice(0, NAMED_ROWS).map(([id, why]) => oneLine(`No worker takes #${id}. ${why}`));
  const more = declined.size > NAMED_ROWS ? [`Nor ${declined.size - NAMED_ROWS} more.`] : [];
  return ['', ...table, ...refusals, ...rows, ...more];
}
