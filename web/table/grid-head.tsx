import { ArrowDown, ArrowUp } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RowPage } from '../api/shapes.ts';
import { href, useRoute } from '../shell/route.ts';
import type { Column } from './columns.tsx';
import type { Selection } from './use-selection.ts';

interface Props {
  columns: readonly Column[];
  selection?: Selection;
  page: RowPage;
}

/** For these, the largest is what people look for first. */
const LARGEST_FIRST = ['risk', 'cost', 'changed'];

export function GridHead({ columns, selection, page }: Props): ReactNode {
  const { params } = useRoute();
  const [sorted, descending] = [params.get('sort') ?? 'id', params.get('order') === 'desc'];
  const { total } = page;
  const selected = selection?.rows.size ?? 0;
  function sortBy(sort: string): void {
    const down = sort === sorted ? !descending : LARGEST_FIRST.includes(sort);
    location.assign(href('/rows', { sort, order: down ? 'desc' : undefined }, params));
  }
  return (
    <div role="rowgroup" className="grid-head">
      <div role="row" aria-rowindex={1}>
        {selection && (
          <div role="columnheader" className="select">
            <span className="unseen">Selected</span>
            <input
              type="checkbox"
              aria-label="Select all that match"
              checked={selected > 0 && selected >= total}
              ref={(box) => {
                if (box) box.indeterminate = selected > 0 && selected < total;
              }}
              onChange={() => (selected > 0 ? selection.clear() : selection.addMatching(page))}
            />
          </div>
        )}
        {columns.map(({ title, sort, numeric }) => (
          <div
            key={title}
            role="columnheader"
            className={numeric ? 'numeric' : undefined}
            aria-sort={sort === sorted ? (descending ? 'descending' : 'ascending') : undefined}
          >
            {sort ? (
              <button type="button" onClick={() => sortBy(sort)}>
                {title}
                {sort === sorted && (descending ? <ArrowDown /> : <ArrowUp />)}
              </button>
            ) : (
              <span>{title}</span>
            )}
          </div>
        ))}
      </div>
    </div>
  );
}
