import { type QueryClient, useQueryClient } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { useSession } from '../shell/session.ts';
import type { Api } from './client.ts';
import { ON_BOARD, ON_ROW } from './queries.ts';
import type { Change, RowDetail } from './shapes.ts';

const RETRY_MS = 2000;

/** Keeps what is on screen true. Gives `false` while the server cannot be heard, and nothing before it has been. */
export function useLiveUpdates(): boolean | undefined {
  const { api } = useSession();
  const queries = useQueryClient();
  const [live, setLive] = useState<boolean>();

  useEffect(() => {
    let stop = new AbortController();
    async function follow({ signal }: AbortController): Promise<void> {
      while (!signal.aborted) {
        await listen(api, signal, (change) => {
          setLive(true);
          return refresh(queries, change);
        }).catch(() => {});
        if (!signal.aborted) setLive(false);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
    // A browser has six connections for one server, so a tab that nobody sees gives up its own.
    function restart(): void {
      stop.abort();
      stop = new AbortController();
      if (!document.hidden) void follow(stop);
    }
    restart();
    document.addEventListener('visibilitychange', restart);
    return () => {
      document.removeEventListener('visibilitychange', restart);
      stop.abort();
    };
  }, [api, queries]);

  return live;
}

/** EventSource cannot send a token. What arrives while `onChange` works comes to it as one change. */
async function listen(api: Api, signal: AbortSignal, onChange: (change: Change) => Promise<void>): Promise<void> {
  const { body } = await api.open('/api/changes', { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const lines = (unfinished + chunk.value).split('\n');
    unfinished = lines.pop() ?? '';
    const changes = lines.flatMap((line): Change[] => (line.startsWith('data:') ? [JSON.parse(line.slice(5))] : []));
    if (changes.length === 0) continue;
    await onChange({ all: changes.some(({ all }) => all), rows: changes.flatMap(({ rows }) => rows) });
  }
}

export async function refresh(queries: QueryClient, { all, rows }: Change): Promise<void> {
  const shows = (id: unknown, { waitsFor = [], unblocks = [] }: Partial<RowDetail> = {}): boolean =>
    [id, ...[...waitsFor, ...unblocks].map((row) => row.id)].some((shown) => rows.includes(shown as number));
  const outdated: Parameters<QueryClient['cancelQueries']>[0] = {
    predicate: ({ queryKey: [scope, id], state }) =>
      scope === ON_BOARD ||
      (scope === ON_ROW && (all || shows(id, state.data as RowDetail))) ||
      state.status === 'error',
  };
  // An answer that is on its way may be from before the change.
  await queries.cancelQueries(outdated);
  await queries.invalidateQueries(outdated);
}
