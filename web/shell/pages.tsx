import { Compass } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { useLiveUpdates } from '../api/live.ts';
import { OverviewPage } from '../overview/overview-page.tsx';
import { Empty } from '../parts/loaded.tsx';
import { ReviewPage } from '../review/review-page.tsx';
import { RowPage } from '../row/row-page.tsx';
import { TablePage } from '../table/table-page.tsx';
import { useRoute } from './route.ts';
import { TopBar } from './top-bar.tsx';

export function Pages(): ReactNode {
  const { path, migration } = useRoute();
  const live = useLiveUpdates();
  const main = useRef<HTMLElement>(null);
  const shown = useRef(path);
  // A browser does this by itself only for a page that it loads.
  useEffect(() => {
    if (shown.current !== path && !main.current?.contains(document.activeElement))
      main.current?.focus({ preventScroll: true });
    shown.current = path;
    scrollTo(0, 0);
  }, [path]);
  return (
    <>
      <TopBar live={live} />
      <main ref={main} tabIndex={-1} key={migration}>
        {pageAt(path)}
      </main>
    </>
  );
}

function pageAt(path: string): ReactNode {
  if (path === '/') return <OverviewPage />;
  if (path === '/rows') return <TablePage />;
  if (path === '/review') return <ReviewPage />;
  const id = /^\/rows\/(\d{1,9})$/.exec(path)?.[1];
  if (id) return <RowPage key={id} id={Number(id)} />;
  return (
    <Empty icon={Compass} title="There is no such page" level={1}>
      <a href="#/">Go to the overview</a>
    </Empty>
  );
}
