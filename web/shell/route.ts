import { useEffect, useMemo, useSyncExternalStore } from 'react';

/** It lies in the fragment, because the server has one page, and answers any other path only to a token. */
interface Route {
  path: string;
  params: URLSearchParams;
  /** The one that every page is narrowed to. */
  migration: string | undefined;
}

export type Params = Record<string, string | readonly string[] | undefined>;

function subscribe(onChange: () => void): () => void {
  addEventListener('hashchange', onChange);
  return () => removeEventListener('hashchange', onChange);
}

export function useFragment(): string {
  return useSyncExternalStore(subscribe, () => location.hash.slice(1));
}

export function useRoute(): Route {
  const fragment = useFragment();
  return useMemo(() => {
    const [path, ...query] = fragment.split('?');
    const params = new URLSearchParams(query.join('?'));
    return { path: path || '/', params, migration: params.get('migration') ?? undefined };
  }, [fragment]);
}

export function href(path: string, changes: Params = {}, from?: URLSearchParams): string {
  const params = new URLSearchParams(from);
  for (const [name, values = []] of Object.entries(changes)) {
    params.delete(name);
    for (const value of [values].flat()) params.append(name, value);
  }
  return `#${path}${params.size > 0 ? `?${params}` : ''}`;
}

/** The page stays narrowed to the migration that it is narrowed to. */
export function rowHref(id: number): string {
  const migration = new URLSearchParams(location.hash.split('?')[1]).get('migration') ?? undefined;
  return href(`/rows/${id}`, { migration });
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Drover`;
  }, [title]);
}
