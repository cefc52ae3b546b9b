import { useCallback, useMemo, useState } from 'react';
import type { RowSummary, SeenRow } from '../api/shapes.ts';
import { toastOf, useToast } from '../parts/toasts.tsx';
import { useSession } from '../shell/session.ts';

/** Each row is kept as it was when it was selected, so that a command passes over one that has moved on. */
export interface Selection {
  rows: ReadonlyMap<number, SeenRow | RowSummary>;
  toggle(row: RowSummary): void;
  add(rows: readonly SeenRow[]): void;
  /** All that match the filters, or those from one position to another. */
  addMatching(from?: number, to?: number): void;
  clear(): void;
}

const NONE: Selection['rows'] = new Map();

export function useSelection(query: string): Selection {
  const [{ api }, toast] = [useSession(), useToast()];
  const [state, setState] = useState({ query, rows: NONE });
  // A command must not reach rows that the filters now hide.
  if (state.query !== query) setState({ query, rows: NONE });
  const change = useCallback(
    (edit: (rows: Map<number, SeenRow>) => unknown): void =>
      setState((before) => {
        if (before.query !== query) return before;
        const rows = new Map(before.rows);
        edit(rows);
        return { query, rows };
      }),
    [query],
  );
  const actions = useMemo((): Omit<Selection, 'rows'> => {
    const add: Selection['add'] = (more) =>
      change((rows) => {
        for (const row of more) if (!rows.has(row.id)) rows.set(row.id, row);
      });
    return {
      add,
      toggle: (row) => change((rows) => rows.delete(row.id) || rows.set(row.id, row)),
      addMatching: (from = 0, to = Infinity) =>
        api.get<{ rows: SeenRow[] }>(`/api/versions?${query}`).then(
          ({ rows }) => add(rows.slice(from, to + 1)),
          (error) => toast(toastOf(error)),
        ),
      clear: () => change((rows) => rows.clear()),
    };
  }, [api, query, change, toast]);
  return useMemo(() => ({ ...actions, rows: state.rows }), [actions, state.rows]);
}
