import { useQueries } from '@tanstack/react-query';
import { reading, withQuery } from '../api/queries.ts';
import type { RowPage, RowSummary } from '../api/shapes.ts';
import { useSession } from '../shell/session.ts';

const PAGE_SIZE = 100;

const FILTERS = ['migration', 'status', 'risk', 'owner', 'mine', 'cause', 'search', 'sort', 'order'];

/** The page's URL and the API have the same parameters. */
export function queryOf(params: URLSearchParams): string {
  return new URLSearchParams([...params].filter(([name]) => FILTERS.includes(name))).toString();
}

export const pagePath = (query: string, page: number): string =>
  withQuery(query ? `/api/rows?${query}` : '/api/rows', { offset: page * PAGE_SIZE, limit: PAGE_SIZE });

/** Loads the pages that hold these positions. The first is always at hand. */
export function useRowsAt(
  query: string,
  first: RowPage,
  indexes: readonly number[],
): (index: number) => RowSummary | undefined {
  const { api } = useSession();
  const pages = [...new Set(indexes.map((index) => Math.floor(index / PAGE_SIZE)))].filter((page) => page > 0);
  const loaded = useQueries({ queries: pages.map((page) => reading<RowPage>(api, pagePath(query, page))) });
  return (index) => {
    const page = Math.floor(index / PAGE_SIZE);
    return (page === 0 ? first : loaded[pages.indexOf(page)]?.data)?.rows[index % PAGE_SIZE];
  };
}
