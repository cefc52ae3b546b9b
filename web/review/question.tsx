import { type ReactNode, useId } from 'react';
import { useRow } from '../api/queries.ts';
import type { RowDetail } from '../api/shapes.ts';
import { Ago, OutsideLink, Risk, RowLink, StatusBadge } from '../parts/badges.tsx';
import { Fold } from '../parts/card.tsx';
import { counted, visible } from '../parts/format.ts';
import { Loaded } from '../parts/loaded.tsx';
import { ChangeDiff, DiffStat } from '../row/diff.tsx';
import { RiskReasons } from '../row/facts.tsx';
import { Verdict } from '../row/gates.tsx';
import { Ticket } from '../row/ticket.tsx';
import { CommandButtons } from '../steering/command-buttons.tsx';

export function Question({ id }: { id: number }): ReactNode {
  const heading = useId();
  return (
    <article className="card question" aria-labelledby={heading}>
      <Loaded query={useRow(id)}>
        {(row) => (
          <>
            <header>
              <h2 id={heading}>
                <RowLink row={row} />
              </h2>
              {row.status !== 'review' && <StatusBadge status={row.status} />}
              <span className="muted">
                {[row.migration, ...row.owners.map(visible)].join(' · ')} · <Ago at={row.changedAt} />
              </span>
              <CommandButtons row={row} only={row.status === 'review' ? ['approve', 'reject'] : []} />
            </header>
            {row.status === 'review' && <Grounds row={row} />}
          </>
        )}
      </Loaded>
    </article>
  );
}

function Grounds({ row }: { row: RowDetail }): ReactNode {
  const { id, reason, gates, change, pullRequest, risk, commands } = row;
  return (
    <>
      <div className="note standing" data-tone="review">
        <code>{visible(reason?.code ?? '')}</code>
        <p className="lines">{visible(reason?.message ?? '')}</p>
        {!commands.includes('approve') && <p className="muted">{visible(reason?.next ?? '')}</p>}
      </div>
      <p className="verdicts">
        {gates.map(
          ({ name, verdict }) =>
            verdict && (
              <span key={name}>
                {visible(name)} <Verdict word={verdict} />
              </span>
            ),
        )}
        {pullRequest && <OutsideLink url={pullRequest.url}>Pull request #{pullRequest.number}</OutsideLink>}
      </p>
      {row.ticket && <Ticket ticket={row.ticket} />}
      {risk !== null && (
        <Fold
          summary={
            <>
              Risk <Risk level={risk} /> <span className="muted">{visible(row.eyesight ?? '')}</span>
            </>
          }
        >
          <RiskReasons row={row} />
        </Fold>
      )}
      {change && (
        <Fold
          summary={
            <>
              {counted(change.files.length, 'file')} changed <DiffStat files={change.files} />
            </>
          }
        >
          <ChangeDiff id={id} head={change.head} />
        </Fold>
      )}
    </>
  );
}
