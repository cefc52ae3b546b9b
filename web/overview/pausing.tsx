import { useQueryClient } from '@tanstack/react-query';
import { Pause, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { refresh } from '../api/live.ts';
import type { Migration } from '../api/shapes.ts';
import { Ago, Badge } from '../parts/badges.tsx';
import { Confirm } from '../parts/dialog.tsx';
import { visible } from '../parts/format.ts';
import { toastOf, useToast } from '../parts/toasts.tsx';
import { useSession } from '../shell/session.ts';

interface Props {
  migration: Migration;
}

export function RunState({ migration: { paused, running, pauses } }: Props): ReactNode {
  const last = pauses.at(-1);
  const resumed = last?.action === 'resume' ? ` Last resumed by ${last.person}.` : '';
  if (paused) return <Badge tone="review">paused</Badge>;
  return (
    <Badge
      tone={running ? 'merged' : 'queued'}
      title={(running ? 'A loop is moving its rows.' : 'Its rows go on in the next drover run.') + resumed}
    >
      {running ? 'running' : 'not running'}
    </Badge>
  );
}

export function PauseNote({ migration: { name, paused }, named }: Props & { named: boolean }): ReactNode {
  if (!paused) return null;
  return (
    <p className="note" data-tone="review">
      <strong>
        {named && `${name}: `}
        {visible(paused.why)}
      </strong>{' '}
      Nothing but reverts opens or merges. It began <Ago at={paused.at} />.
    </p>
  );
}

export function PauseButton({ migration }: Props): ReactNode {
  const [{ api, maySteer }, queries, toast] = [useSession(), useQueryClient(), useToast()];
  /** The migration as it was when the question opened. */
  const [asked, setAsked] = useState<Migration>();
  const [reason, setReason] = useState('');
  if (!maySteer) return null;

  async function send({ name, paused }: Migration): Promise<void> {
    const path = `/api/migrations/${encodeURIComponent(name)}/${paused ? 'resume' : 'pause'}`;
    await api.send('POST', path, paused ? { pausedAt: paused.at } : { reason }).catch((error) => toast(toastOf(error)));
    setReason('');
    await refresh(queries, { all: false, rows: [] });
  }

  const action = asked?.paused ? 'Resume' : 'Pause';
  return (
    <div className="actions">
      <button
        type="button"
        className={migration.paused ? 'button primary' : 'button'}
        onClick={() => setAsked(migration)}
      >
        {migration.paused ? <Play /> : <Pause />}
        {migration.paused ? 'Resume' : 'Pause'}
      </button>
      {asked && (
        <Confirm
          title={`${action} ${asked.name}?`}
          action={action}
          onConfirm={() => send(asked)}
          onClose={() => setAsked(undefined)}
        >
          <p className="muted">
            {asked.paused
              ? `${visible(asked.paused.why)} Once you resume, rows open and merge again, and the breaker counts afresh.`
              : 'Nothing more opens or merges, but for reverts. Gates and repairs go on.'}
          </p>
          {!asked.paused && (
            <label>
              Reason, for those who find it paused
              <input data-first maxLength={500} value={reason} onChange={({ target }) => setReason(target.value)} />
            </label>
          )}
        </Confirm>
      )}
    </div>
  );
}
