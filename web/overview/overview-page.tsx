import type { ReactNode } from 'react';
import { useMigrations, useOverview } from '../api/queries.ts';
import { Card } from '../parts/card.tsx';
import { counted } from '../parts/format.ts';
import { Loaded } from '../parts/loaded.tsx';
import { NoRows } from '../parts/no-rows.tsx';
import { useRoute, useTitle } from '../shell/route.ts';
import { BurnUp } from './burn-up.tsx';
import { Causes } from './causes.tsx';
import { Figures } from './figures.tsx';
import { MigrationList } from './migration-list.tsx';
import { PauseButton, PauseNote, RunState } from './pausing.tsx';
import { PlanCard } from './plan.tsx';
import { RiskSpread, StatusBar, StatusLegend } from './spreads.tsx';
import { Workers } from './workers.tsx';
import './overview.css';

export function OverviewPage(): ReactNode {
  const { migration: named } = useRoute();
  const all = useMigrations() ?? [];
  const shown = all.filter(({ name }) => named === undefined || name === named);
  const only = shown.length === 1 ? shown[0] : undefined;
  const query = useOverview(named);
  useTitle('Overview');
  return (
    <Loaded query={query} whole>
      {(overview) => (
        <div className="page">
          <div className="page-head">
            <h1>{only?.name ?? (shown.length > 1 ? 'All migrations' : 'Overview')}</h1>
            {only && <RunState migration={only} />}
            {only && <PauseButton migration={only} />}
          </div>
          {shown.map((migration) => (
            <PauseNote key={migration.name} migration={migration} named={!only} />
          ))}
          {overview.total === 0 ? (
            <>
              <NoRows />
              <Workers />
            </>
          ) : (
            <>
              <Figures overview={overview} />
              <Card title="Rows by status" aside={counted(overview.total, 'row')}>
                <StatusBar statuses={overview.statuses} />
                <StatusLegend statuses={overview.statuses} />
              </Card>
              {shown.length > 1 && <MigrationList migrations={shown} />}
              <Workers />
              {overview.plans.map((plan) => (
                <PlanCard key={`${plan.migration} ${plan.name}`} plan={plan} named={!only} />
              ))}
              <div className="charts">
                <BurnUp overview={overview} paused={shown.every(({ paused }) => paused)} />
                <RiskSpread risks={overview.risks} />
              </div>
              <Causes overview={overview} />
            </>
          )}
        </div>
      )}
    </Loaded>
  );
}
