import type { ReactNode } from 'react';
import { useWorkforce } from '../api/queries.ts';
import type { Worker, Workforce } from '../api/shapes.ts';
import { Badge } from '../parts/badges.tsx';
import { Card } from '../parts/card.tsx';
import { counted, figure, visible } from '../parts/format.ts';
import { rowHref, useRoute } from '../shell/route.ts';
import './workers.css';

export function Workers(): ReactNode {
  const workforce = useWorkforce(useRoute().migration);
  if (!workforce?.shared) return null;
  const { workers } = workforce;
  const busy = workers.reduce((sum, { rows }) => sum + rows.length, 0);
  const slots = workers.reduce((sum, worker) => sum + worker.slots, 0);
  return (
    <Card title="Workers" aside={slots > 0 && `${figure(busy)} of ${counted(slots, 'slot')} busy`} className="workers">
      {workers.length === 0 && (
        <p className="muted">
          None is up. Start one with <code>drover worker</code>.
        </p>
      )}
      <ul className="divided">
        {workers.map((worker) => (
          <WorkerLine key={`${worker.name} ${worker.startedAt}`} worker={worker} />
        ))}
      </ul>
      <Declined {...workforce} />
    </Card>
  );
}

function WorkerLine({ worker: { name, version, state, slots, rows, migrations } }: { worker: Worker }): ReactNode {
  const served = migrations.flatMap(({ migration, refusal }) => (refusal ? [] : migration));
  const refusals = migrations.flatMap(({ migration, refusal }) =>
    refusal ? `Does not serve ${migration}. ${refusal}` : [],
  );
  return (
    <li>
      <span className="name">
        <strong title={`Drover ${version}`}>{visible(name)}</strong>
        <Badge tone={state === 'ready' ? 'green' : 'review'}>{state}</Badge>
      </span>
      <span className="held">
        <span className="muted">
          {rows.length} of {slots} busy
        </span>
        {rows.map((id) => (
          <a key={id} href={rowHref(id)}>
            #{id}
          </a>
        ))}
      </span>
      <span className="muted">{served.length > 0 ? `Serves ${visible(served.join(', '))}` : 'Serves nothing'}</span>
      {refusals.map((refusal) => (
        <p key={refusal} className="note" data-tone="review">
          {visible(refusal)}
        </p>
      ))}
    </li>
  );
}

function Declined({ declined, declinedCount }: Workforce): ReactNode {
  if (declinedCount === 0) return null;
  const reasons = [...new Set(declined.map(({ why }) => why))];
  return (
    <div className="note declined" data-tone="stuck">
      <h3>No worker takes {counted(declinedCount, 'row')}</h3>
      {reasons.map((reason) => (
        <p key={reason} className="held">
          {declined.map(
            ({ row, why }) =>
              why === reason && (
                <a key={row} href={rowHref(row)}>
                  #{row}
                </a>
              ),
          )}
          <span>{visible(reason)}</span>
        </p>
      ))}
      {declinedCount > declined.length && <p>And {figure(declinedCount - declined.length)} more.</p>}
    </div>
  );
}
