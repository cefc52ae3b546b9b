import { useCallback, useMemo, useState } from 'react';
import { withQuery } from '../api/queries.ts';
import type { RowPage, RowSummary, SeenRow } from '../api/shapes.ts';
import { toastOf, useToast } from '../parts/toasts.tsx';
import { useSession } from '../shell/session.ts';

/** Each row is kept as it was when it was selected, so that a command passes over one that has moved on. */
export interface Selection {
  rows: ReadonlyMap<number, SeenRow | RowSummary>;
  toggle(row: RowSummary): void;
  add(rows: readonly SeenRow[]): void;
  /** All that match the filters, or those between two rows. None that has changed since the page was read is taken. */
  addMatching(page: Pick<RowPage, 'asOf' | 'total'>, between?: [number, number]): void;
  clear(): void;
}

const CHANGED = { title: 'Some rows have just changed, and are not selected', failed: true, details: [] };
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
      addMatching: ({ asOf, total }, between) =>
        api.get<{ rows: SeenRow[] }>(withQuery(`/api/versions?${query}`, { asOf })).then(
          ({ rows }) => {
            const ends = between?.map((end) => rows.findIndex(({ id }) => id === end)) ?? [0, rows.length];
            if (!ends.includes(-1)) add(rows.slice(Math.min(...ends), Math.max(...ends) + 1));
            if (between ? ends.includes(-1) : rows.length < total) toast(CHANGED);
          },
          (error) => toast(toastOf(error)),
        ),
      clear: () => change((rows) => rows.clear()),
    };
  }, [api, query, change, toast]);
  return useMemo(() => ({ ...actions, rows: state.rows }), [actions, state.rows]);
}
