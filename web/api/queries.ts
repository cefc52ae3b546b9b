import { keepPreviousData, type UseQueryOptions, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { useSession } from '../shell/session.ts';
import type { Api } from './client.ts';
import type { Migration, Overview, RowDetail, RowPage, Workforce } from './shapes.ts';

/** The first part of a query's key says what makes it stale: any change, a change to one row, or nothing. */
export const ON_BOARD = 'board';
export const ON_ROW = 'row';
const FIXED = 'fixed';
const WORKERS_MS = 3000;

export function reading<Result>(
  api: Api,
  path: string,
  scope: readonly unknown[] = [ON_BOARD],
): UseQueryOptions<Result> {
  return { queryKey: [...scope, path], queryFn: ({ signal }) => api.get<Result>(path, signal) };
}

export function withQuery(path: string, query: Record<string, string | number | undefined>): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  return given.length > 0 ? `${path}${path.includes('?') ? '&' : '?'}${new URLSearchParams(given)}` : path;
}

export function useMigrations(): Migration[] | undefined {
  return useQuery(reading<{ migrations: Migration[] }>(useSession().api, '/api/migrations')).data?.migrations;
}

export function useOverview(migration: string | undefined): UseQueryResult<Overview> {
  return useQuery(reading<Overview>(useSession().api, withQuery('/api/overview', { migration })));
}

/** Polled, as a worker that comes, goes or takes a row writes no event. */
export function useWorkforce(migration: string | undefined): Workforce | undefined {
  return useQuery({
    ...reading<Workforce>(useSession().api, withQuery('/api/workers', { migration })),
    refetchInterval: ({ state }) => state.data?.shared !== false && WORKERS_MS,
  }).data;
}

export function useRowPage(path: string): UseQueryResult<RowPage> {
  return useQuery({ ...reading<RowPage>(useSession().api, path), placeholderData: keepPreviousData });
}

export function useRow(id: number): UseQueryResult<RowDetail> {
  return useQuery(reading<RowDetail>(useSession().api, `/api/rows/${id}`, [ON_ROW, id]));
}

/** For a diff, a log or a transcript, which is read again only once `stamp` differs. */
export function useDocument<Result>(path: string, stamp?: unknown): UseQueryResult<Result> {
  return useQuery(reading<Result>(useSession().api, path, [FIXED, stamp]));
}
