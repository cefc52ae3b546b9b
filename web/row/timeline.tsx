import { type ReactNode, useState } from 'react';
import type { RowEvent, Status } from '../api/shapes.ts';
import { Ago, StatusBadge } from '../parts/badges.tsx';
import { Card } from '../parts/card.tsx';
import { counted, firstLine, visible } from '../parts/format.ts';

const SHOWN_EVENTS = 15;
const VERBS = new Map(
  Object.entries({
    ...{ add: 'added the row', ask: 'asked', stop: 'stopped it', wait: 'waited', fail: 'failed', set: 'set' },
    ...{ approve: 'approved', reject: 'rejected', retry: 'retried', skip: 'skipped', revert: 'ordered a revert' },
    ...{ restart: 'started it again', recheck: 'asked afresh' },
  }),
);

function deedOf({ action, to, cells }: RowEvent): string {
  if (action !== 'write') return (VERBS.get(action) ?? action) + (to ? ' →' : '');
  return to ? 'moved it to' : `wrote ${cells?.join(', ') ?? ''}`;
}

export function Timeline({ events }: { events: readonly RowEvent[] }): ReactNode {
  const [all, setAll] = useState(false);
  const numbered = events.map((event, index) => ({ ...event, index })).reverse();
  const shown = all ? numbered : numbered.slice(0, SHOWN_EVENTS);
  return (
    <Card title="Timeline" aside="Newest first">
      <ol className="timeline">
        {shown.map((event) => {
          const person = /^person:(.*)/s.exec(event.actor)?.[1];
          return (
            <li key={event.index} data-tone={event.to ?? 'queued'} data-person={person && ''}>
              <div>
                <p>
                  {person ? <strong>{visible(person)}</strong> : <code>{event.actor}</code>} {deedOf(event)}{' '}
                  {event.to && <StatusBadge status={event.to as Status} />}
                </p>
                {event.why && <p className="muted">{visible(firstLine(event.why).slice(0, 400))}</p>}
              </div>
              <Ago at={event.at} />
            </li>
          );
        })}
      </ol>
      {shown.length < events.length && (
        <button type="button" className="link" onClick={() => setAll(true)}>
          Show {counted(events.length - shown.length, 'earlier event')}
        </button>
      )}
    </Card>
  );
}
