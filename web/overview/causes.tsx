import { CircleCheck, RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { withQuery } from '../api/queries.ts';
import type { Overview, SeenRow } from '../api/shapes.ts';
import { nameOf } from '../parts/badges.tsx';
import { Card } from '../parts/card.tsx';
import { counted, figure, firstLine, visible } from '../parts/format.ts';
import { Empty } from '../parts/loaded.tsx';
import { toastOf, useToast } from '../parts/toasts.tsx';
import { href, rowHref, useRoute } from '../shell/route.ts';
import { useSession } from '../shell/session.ts';
import { useCommand } from '../steering/commands.tsx';

export function Causes({ overview: { causes, statuses } }: { overview: Overview }): ReactNode {
  const [{ api, maySteer }, { migration }, send, toast] = [useSession(), useRoute(), useCommand(), useToast()];
  const unlisted = statuses.stuck - causes.reduce((sum, { count }) => sum + count, 0);

  async function retry(cause: string): Promise<void> {
    const { rows } = await api.get<{ rows: SeenRow[] }>(
      withQuery('/api/versions', { migration, cause, status: 'stuck' }),
    );
    await send({ command: 'retry', rows, confirm: true });
  }

  return (
    <Card title="Stuck rows by cause" aside={statuses.stuck > 0 && counted(statuses.stuck, 'row')} className="causes">
      {causes.length === 0 && <Empty icon={CircleCheck} title="Nothing is stuck" />}
      <ul className="divided">
        {causes.map(({ cause, count, examples }) => (
          <li key={cause}>
            <span className="count" data-tone="stuck">
              {figure(count)}
            </span>
            <div>
              <a className="cause" href={href('/rows', { migration, cause, status: 'stuck' })}>
                {visible(cause)}
              </a>
              <p className="muted">{visible(firstLine(examples[0]?.reason?.message ?? ''))}</p>
              <p className="muted examples">
                {examples.map((row) => (
                  <a key={row.id} href={rowHref(row.id)}>
                    {nameOf(row)}
                  </a>
                ))}
                {count > examples.length && `and ${figure(count - examples.length)} more`}
              </p>
            </div>
            {maySteer && (
              <button
                type="button"
                className="button"
                onClick={() => retry(cause).catch((error) => toast(toastOf(error)))}
              >
                <RotateCw />
                Retry all
              </button>
            )}
          </li>
        ))}
        {unlisted > 0 && (
          <li>
            <a href={href('/rows', { migration, status: 'stuck' })}>And {counted(unlisted, 'row')} with rarer causes</a>
          </li>
        )}
      </ul>
    </Card>
  );
}
