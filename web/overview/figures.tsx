import type { ReactNode } from 'react';
import type { Overview, Status } from '../api/shapes.ts';
import { counted, dollars, figure, share } from '../parts/format.ts';
import { href, useRoute } from '../shell/route.ts';

const NEARLY_SPENT = 0.8;

interface FigureProps {
  title: string;
  value: string;
  /** From 0 to 1. */
  filled: number;
  tone: Status;
  children: ReactNode;
}

function Figure({ title, value, filled, tone, children }: FigureProps): ReactNode {
  return (
    <div className="card figure">
      <dt>{title}</dt>
      <dd>
        <strong>{value}</strong>
        <span className="muted">{children}</span>
        <span className="meter" data-tone={tone}>
          <span style={{ width: `${Math.min(filled, 1) * 100}%` }} />
        </span>
      </dd>
    </div>
  );
}

export function Figures({ overview }: { overview: Overview }): ReactNode {
  const { migration } = useRoute();
  const { total, finished, unaided, statuses, spentUsd, budgetUsd } = overview;
  const waiting = statuses.review + statuses.stuck;
  const spent = budgetUsd === null ? 0 : budgetUsd > 0 ? spentUsd / budgetUsd : 1;
  return (
    <dl className="figures">
      <Figure title="Finished" value={share(finished, total)} filled={finished / total} tone="merged">
        {figure(finished)} of {figure(total)}, {figure(statuses.merged)} merged
      </Figure>
      <Figure title="Needed no person" value={share(unaided, total)} filled={unaided / total} tone="green">
        {figure(unaided)} of {counted(total, 'row')}
      </Figure>
      <Figure title="Waiting for a person" value={figure(waiting)} filled={waiting / total} tone="review">
        <a href={href('/review', { migration })}>{figure(statuses.review)} in review</a>,{' '}
        <a href={href('/rows', { migration, status: 'stuck' })}>{figure(statuses.stuck)} stuck</a>
      </Figure>
      <Figure
        title="Spent on models"
        value={dollars(spentUsd)}
        filled={spent}
        tone={spent >= NEARLY_SPENT ? 'stuck' : 'open'}
      >
        {budgetUsd === null ? 'with no overall cap' : `of a budget of ${dollars(budgetUsd)}`}
      </Figure>
    </dl>
  );
}
