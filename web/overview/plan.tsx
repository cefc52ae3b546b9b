import { CircleCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Plan } from '../api/shapes.ts';
import { Card } from '../parts/card.tsx';
import { counted, figure, visible } from '../parts/format.ts';
import { Empty } from '../parts/loaded.tsx';
import { rowHref } from '../shell/route.ts';
import './plan.css';

type Layer = Plan['layers'][number];

const STATES = [
  { state: 'moving', tone: 'open', label: 'on the way' },
  { state: 'ready', tone: 'queued', label: 'to come' },
  { state: 'held', tone: 'review', label: 'waiting for a person' },
] as const;
const MOST_COLUMNS = 48;
const FIRST_BLOCKERS = 6;

const sum = (layers: readonly Layer[], state: keyof Layer): number =>
  layers.reduce((total, layer) => total + layer[state], 0);
const sizeOf = (layers: readonly Layer[]): number => STATES.reduce((total, { state }) => total + sum(layers, state), 0);

export function PlanCard({ plan, named }: { plan: Plan; named: boolean }): ReactNode {
  const { name, migration, moved, layers, warning } = plan;
  const left = sizeOf(layers);
  return (
    <Card
      title={`Plan for ${visible(name)}${named ? ` (${migration})` : ''}`}
      aside={`${figure(moved)} of ${counted(moved + left, 'file')} moved`}
      className="plan"
    >
      {warning && (
        <p className="note" data-tone="review">
          {visible(warning.slice(0, warning.indexOf('.') + 1))}
        </p>
      )}
      {left === 0 ? (
        <Empty icon={CircleCheck} title="No file is left to move" />
      ) : (
        <div className="plan-parts">
          <Layers layers={layers} />
          <Blockers plan={plan} />
        </div>
      )}
    </Card>
  );
}

function Layers({ layers }: Pick<Plan, 'layers'>): ReactNode {
  const width = Math.ceil(layers.length / MOST_COLUMNS);
  const columns = Array.from({ length: Math.ceil(layers.length / width) }, (_, index) => {
    const some = layers.slice(index * width, (index + 1) * width);
    const [first, last] = [index * width, index * width + some.length - 1];
    const counts = STATES.flatMap(({ state, label }) =>
      sum(some, state) > 0 ? `${figure(sum(some, state))} ${label}` : [],
    );
    return {
      some,
      first,
      label: `${first === last ? `Layer ${first}` : `Layers ${first} to ${last}`}: ${counts.join(', ') || 'empty'}`,
    };
  });
  const most = Math.max(...columns.map(({ some }) => sizeOf(some)), 1);
  return (
    <div className="layers">
      <h3>Layers</h3>
      <ol>
        {columns.map(({ some, first, label }) => (
          <li key={first} title={label}>
            <span className="unseen">{label}</span>
            {STATES.filter(({ state }) => sum(some, state) > 0).map(({ state, tone }) => (
              <span key={state} data-tone={tone} style={{ height: `${(sum(some, state) / most) * 100}%` }} />
            ))}
          </li>
        ))}
      </ol>
      <p className="muted axis">
        <span>Imports nothing that is left</span>
        {layers.length > 1 && <span>Layer {layers.length - 1}</span>}
      </p>
      <ul className="key">
        {STATES.map(({ state, tone, label }) => (
          <li key={state} data-tone={tone}>
            <strong>{figure(sum(layers, state))}</strong> {label}
          </li>
        ))}
      </ul>
    </div>
  );
}

function Blockers({ plan: { blockers, blockerCount } }: { plan: Plan }): ReactNode {
  const [all, setAll] = useState(false);
  const shown = all ? blockers : blockers.slice(0, FIRST_BLOCKERS);
  return (
    <div className="blockers">
      <h3>Blockers, with the files that each then frees</h3>
      {blockers.length === 0 && <p className="muted">Nothing is in the way.</p>}
      <ol className="divided">
        {shown.map(({ what, owners, frees, row }) => (
          <li key={what}>
            <span className="count" data-tone={frees > 0 ? 'merged' : 'queued'}>
              +{figure(frees)}
            </span>
            <div>
              {row ? <a href={rowHref(row)}>{visible(what)}</a> : visible(what)}
              {owners.length > 0 && <p className="muted">{visible(owners.join(', '))}</p>}
            </div>
          </li>
        ))}
      </ol>
      {shown.length < blockers.length ? (
        <button type="button" className="button quiet" onClick={() => setAll(true)}>
          Show {figure(blockers.length - shown.length)} more
        </button>
      ) : (
        blockerCount > shown.length && <p className="muted">And {figure(blockerCount - shown.length)} more.</p>
      )}
    </div>
  );
}
