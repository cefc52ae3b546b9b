import type { UseQueryResult } from '@tanstack/react-query';
import { type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { ApiError } from '../api/client.ts';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** Of the heading, where the title is one. */
  level?: 1 | 2;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, level, children }: EmptyProps): ReactNode {
  const Title = level ? (`h${level}` as const) : 'strong';
  return (
    <div className="empty">
      <Icon />
      <Title>{title}</Title>
      {children && <div className="muted">{children}</div>}
    </div>
  );
}

export function Failure({ error, level = 1 }: { error: Error; level?: 1 | 0 }): ReactNode {
  return (
    <div role="alert">
      <Empty icon={TriangleAlert} title={error.message} level={level || undefined}>
        {error instanceof ApiError && error.problem.code !== 'unknown-row' && error.problem.next}
      </Empty>
    </div>
  );
}

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  /** It is all that the page shows. */
  whole?: boolean;
  children(data: Data): ReactNode;
}

/** What was loaded stays on screen when a later reading fails. */
export function Loaded<Data>({ query: { data, error }, whole, children }: LoadedProps<Data>): ReactNode {
  if (data !== undefined) return children(data);
  return error ? <Failure error={error} level={whole ? 1 : 0} /> : <p className="loading muted">Loading…</p>;
}
