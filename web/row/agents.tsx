import type { ReactNode } from 'react';
import { useDocument } from '../api/queries.ts';
import type { AgentRun, RowDetail, Transcript } from '../api/shapes.ts';
import { Badge } from '../parts/badges.tsx';
import { Card, Fold, Verbatim } from '../parts/card.tsx';
import { counted, dollars, duration, visible } from '../parts/format.ts';
import { Loaded } from '../parts/loaded.tsx';
import { Patch } from './diff.tsx';

type Entry = Transcript['entries'][number];

const SHOWN_INPUT = 120;

const costOf = ({ usd, assumed }: Pick<AgentRun, 'usd' | 'assumed'>): string =>
  `${assumed ? 'at most ' : ''}${dollars(usd)}`;

export function Agents({ row: { id, runs, answers, costUsd } }: { row: RowDetail }): ReactNode {
  if (runs.length === 0) return null;
  return (
    <Card
      title="Agents"
      aside={`${counted(runs.length, 'run')}, ${costOf({ usd: costUsd, assumed: runs.some(({ assumed }) => assumed) })}`}
    >
      {runs.map((run) => (
        <Fold key={run.id} summary={<RunSummary run={run} />}>
          <RunTranscript id={id} run={run} />
        </Fold>
      ))}
      {Object.entries(answers).map(([step, value]) => (
        <Fold key={step} summary={`The answer to “${visible(step)}”`}>
          <Verbatim text={JSON.stringify(value, null, 2)} />
        </Fold>
      ))}
    </Card>
  );
}

function RunSummary({ run }: { run: AgentRun }): ReactNode {
  const { agent, role, step, calls, tokens, ms, outcome } = run;
  return (
    <span className="run">
      <span>
        <strong>{visible(role === step ? role : `${role}: ${step}`)}</strong> <code>{visible(agent)}</code>
      </span>
      <span className="muted">
        {[counted(calls, 'call'), counted(tokens, 'token'), duration(ms), costOf(run)].join(' · ')}
      </span>
      <span className="outcome">{visible(outcome?.slice(0, 300) ?? 'It has not ended.')}</span>
    </span>
  );
}

function RunTranscript({ id, run }: { id: number; run: AgentRun }): ReactNode {
  return (
    <Loaded query={useDocument<Transcript>(`/api/rows/${id}/runs/${run.id}`, [run.calls, run.usd, run.outcome])}>
      {({ entries }) => (
        <ol className="transcript">
          {entries.map((entry, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a transcript only grows.
            <li key={index}>{turnOf(entry)}</li>
          ))}
        </ol>
      )}
    </Loaded>
  );
}

function turnOf({ type, text, name = '', input = '', failed }: Entry): ReactNode {
  if (type === 'diff') return <Patch text={text} />;
  if (type === 'removed') return <p className="muted">{visible(text)}</p>;
  if (type === 'reply' || type === 'error') {
    return (
      <>
        <Badge tone={type === 'reply' ? 'open' : 'stuck'}>{type === 'reply' ? 'said' : 'error'}</Badge>
        <p className="lines">{visible(text)}</p>
      </>
    );
  }
  const summary = (
    <>
      <Badge tone={failed ? 'stuck' : 'queued'}>
        {type === 'prompt' ? 'was told' : visible(failed ? `${name} failed` : name)}
      </Badge>
      <span className="muted brief">{visible((type === 'prompt' ? text : input).slice(0, SHOWN_INPUT))}</span>
    </>
  );
  return (
    <Fold summary={summary}>
      {input.length > SHOWN_INPUT && <Verbatim text={input} />}
      <Verbatim text={text} />
    </Fold>
  );
}
