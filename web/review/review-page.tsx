import { Inbox } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useRowPage, withQuery } from '../api/queries.ts';
import type { RowPage } from '../api/shapes.ts';
import { counted } from '../parts/format.ts';
import { Empty, Loaded } from '../parts/loaded.tsx';
import { useRoute, useTitle } from '../shell/route.ts';
import { MineToggle } from '../table/filters.tsx';
import { Question } from './question.tsx';
import './review.css';

const BATCH = 10;
const MAX_SHOWN = 500;

export function ReviewPage(): ReactNode {
  const { migration, params } = useRoute();
  const mine = params.get('mine') ?? undefined;
  useTitle('Review');
  return <Queue key={mine} filter={withQuery('/api/rows', { migration, mine, status: 'review', sort: 'risk' })} />;
}

function Queue({ filter }: { filter: string }): ReactNode {
  const [limit, setLimit] = useState(BATCH);
  const query = useRowPage(withQuery(filter, { limit }));
  return (
    <div className="page review">
      <div className="page-head">
        <h1>Review</h1>
        <span className="muted" role="status">
          {query.data && query.data.total > 0 && `${counted(query.data.total, 'question')}, lowest risk first`}
        </span>
        <div className="actions">
          <MineToggle />
        </div>
      </div>
      <Loaded query={query}>{(page) => <Questions page={page} />}</Loaded>
      {query.data && query.data.total > limit && limit < MAX_SHOWN && (
        <button type="button" className="button" onClick={() => setLimit(limit + BATCH)}>
          Show more
        </button>
      )}
    </div>
  );
}

/** A question keeps its place once shown, and new ones come last, so that no button moves under a person's hand. */
function Questions({ page }: { page: RowPage }): ReactNode {
  const [shown, setShown] = useState<number[]>([]);
  const arrived = page.rows.map(({ id }) => id).filter((id) => !shown.includes(id));
  if (arrived.length > 0) setShown([...shown, ...arrived]);
  return (
    <>
      {shown.map((id) => (
        <Question key={id} id={id} />
      ))}
      {page.total === 0 && (
        <Empty icon={Inbox} title="No question waits" level={2}>
          A row comes here when Drover will not go on without a person.
        </Empty>
      )}
    </>
  );
}
