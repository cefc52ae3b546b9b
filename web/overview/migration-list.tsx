import type { ReactNode } from 'react';
import type { Migration } from '../api/shapes.ts';
import { Card } from '../parts/card.tsx';
import { figure } from '../parts/format.ts';
import { href } from '../shell/route.ts';
import { PauseButton, RunState } from './pausing.tsx';
import { StatusBar } from './spreads.tsx';

export function MigrationList({ migrations }: { migrations: readonly Migration[] }): ReactNode {
  return (
    <Card title="Migrations" className="migrations">
      <ul className="divided">
        {migrations.map((migration) => (
          <li key={migration.name}>
            <span className="name">
              <a className="row-link" href={href('/', { migration: migration.name })}>
                {migration.name}
              </a>
              <RunState migration={migration} />
            </span>
            <StatusBar statuses={migration.statuses} />
            <span className="muted">
              {figure(migration.statuses.merged)} of {figure(migration.total)} merged
            </span>
            <PauseButton migration={migration} />
          </li>
        ))}
      </ul>
    </Card>
  );
}
