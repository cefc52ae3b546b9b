import { Pencil } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import type { RowDetail, RowSummary } from '../api/shapes.ts';
import { OutsideLink, Risk, RowLink, StatusBadge } from '../parts/badges.tsx';
import { Card } from '../parts/card.tsx';
import { dollars, visible } from '../parts/format.ts';
import { href } from '../shell/route.ts';
import { useSession } from '../shell/session.ts';
import { CellEditor, shownIn } from '../steering/cell-editor.tsx';

const TITLES = new Map([
  ['owners', 'Owners'],
  ['risk', 'Risk'],
  ['note', 'Note'],
]);
const SHOWN_LENGTH = 2000;

const commit = (id: string): ReactNode => <code title={id}>{id.slice(0, 8)}</code>;

export function Facts({ row }: { row: RowDetail }): ReactNode {
  const { migration, target, pullRequest, branch, base, change, costUsd } = row;
  const facts: Record<string, ReactNode> = {
    Migration: <a href={href('/', { migration })}>{migration}</a>,
    Target: visible(target),
    'Pull request': pullRequest && <OutsideLink url={pullRequest.url}>#{pullRequest.number}</OutsideLink>,
    Branch: branch && <code>{visible(branch)}</code>,
    Base: base && (
      <>
        {visible(base.branch)} at {commit(base.commit)}
      </>
    ),
    Commit: change && commit(change.head),
    Cost: costUsd > 0 ? dollars(costUsd) : 'No model was paid',
  };
  const cells = [...new Set([...TITLES.keys(), ...Object.keys(row.cells)])].filter((cell) => cell !== 'risk' || change);
  return (
    <Card title="Details">
      <dl className="facts">
        {Object.entries(facts).map(
          ([title, value]) =>
            value && (
              <div key={title}>
                <dt>{title}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
        {cells.map((cell) => (
          <CellFact key={cell} row={row} cell={cell} />
        ))}
      </dl>
    </Card>
  );
}

function CellFact({ row, cell }: { row: RowDetail; cell: string }): ReactNode {
  const { maySteer } = useSession();
  const [editing, setEditing] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const text = visible(shownIn(row, cell).slice(0, SHOWN_LENGTH));
  function close(): void {
    setEditing(false);
    if (button.current?.parentElement?.contains(document.activeElement)) queueMicrotask(() => button.current?.focus());
  }
  return (
    <div>
      <dt>{TITLES.get(cell) ?? cell}</dt>
      <dd className="editable">
        {cell === 'risk' ? (
          <Risk level={row.risk} />
        ) : (
          <span className={text ? 'lines' : 'muted'}>{text || 'None'}</span>
        )}
        {maySteer && (
          <button
            ref={button}
            type="button"
            className="button quiet"
            aria-label={`Edit ${cell}`}
            onClick={() => setEditing(true)}
          >
            <Pencil />
          </button>
        )}
        {editing && <CellEditor row={row} cell={cell} onClose={close} />}
      </dd>
    </div>
  );
}

export function RiskReasons({ row: { riskReasons, findings } }: { row: RowDetail }): ReactNode {
  const reasons = new Map(
    riskReasons.toSorted((a, b) => b.level - a.level).map(({ level, message }) => [message, level]),
  );
  return (
    <ul className="reasons">
      {[...reasons].map(([message, level]) => (
        <li key={message}>
          <Risk level={level} />
          <span>{visible(message)}</span>
        </li>
      ))}
      {reasons.size === 0 && findings.map((finding) => <li key={finding}>{visible(finding)}</li>)}
    </ul>
  );
}

export function Related({ title, rows }: { title: string; rows: readonly RowSummary[] }): ReactNode {
  if (rows.length === 0) return null;
  return (
    <Card title={title}>
      <ul className="related">
        {rows.map((row) => (
          <li key={row.id}>
            <RowLink row={row} />
            <StatusBadge status={row.status} />
          </li>
        ))}
      </ul>
    </Card>
  );
}
