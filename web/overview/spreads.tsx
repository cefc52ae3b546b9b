import type { ReactNode } from 'react';
import type { Overview } from '../api/shapes.ts';
import { Risk, STATUS_MEANINGS, STATUSES } from '../parts/badges.tsx';
import { Card } from '../parts/card.tsx';
import { figure } from '../parts/format.ts';
import { href, useRoute } from '../shell/route.ts';

type Counts = Pick<Overview, 'statuses'>;

export function StatusBar({ statuses }: Counts): ReactNode {
  const present = STATUSES.filter((status) => statuses[status] > 0);
  const label = (status: (typeof present)[number]): string => `${figure(statuses[status])} ${status}`;
  return (
    <div className="status-bar" role="img" aria-label={present.map(label).join(', ') || 'No rows'}>
      {present.map((status) => (
        <span key={status} data-tone={status} title={label(status)} style={{ flexGrow: statuses[status] }} />
      ))}
    </div>
  );
}

export function StatusLegend({ statuses }: Counts): ReactNode {
  const { migration } = useRoute();
  return (
    <ul className="legend">
      {STATUSES.filter((status) => statuses[status] > 0).map((status) => (
        <li key={status}>
          <a href={href('/rows', { migration, status })} data-tone={status} title={STATUS_MEANINGS[status]}>
            <strong>{figure(statuses[status])}</strong> {status}
          </a>
        </li>
      ))}
    </ul>
  );
}

export function RiskSpread({ risks }: Pick<Overview, 'risks'>): ReactNode {
  const { migration } = useRoute();
  const [unscored = 0, ...levels] = risks;
  const most = Math.max(...levels, 1);
  return (
    <Card title="Risk" aside={unscored > 0 && `${figure(unscored)} unscored`} className="risk-spread">
      <ol>
        {[1, 2, 3, 4, 5].map((level) => {
          const count = risks[level] ?? 0;
          return (
            <li key={level} data-risk={level}>
              <a href={href('/rows', { migration, risk: String(level) })}>
                <span className="column">
                  <span>
                    {figure(count)} <span className="unseen">of risk</span>
                  </span>
                  <span className="bar" style={{ height: `calc((100% - 24px) * ${count / most})` }} />
                </span>
                <Risk level={level} />
              </a>
            </li>
          );
        })}
      </ol>
    </Card>
  );
}
