import { Download, Keyboard, SearchX } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { useMigrations, useOverview, useRowPage } from '../api/queries.ts';
import { Dialog } from '../parts/dialog.tsx';
import { counted, figure } from '../parts/format.ts';
import { Empty, Loaded } from '../parts/loaded.tsx';
import { NoRows } from '../parts/no-rows.tsx';
import { toastOf, useToast } from '../parts/toasts.tsx';
import { useRoute, useTitle } from '../shell/route.ts';
import { useSession } from '../shell/session.ts';
import { COMMAND_NAMES, COMMANDS, useCommand } from '../steering/commands.tsx';
import { columnsFor } from './columns.tsx';
import { Filters, isFiltered } from './filters.tsx';
import { Grid } from './grid.tsx';
import { KEY_HELP } from './keys.ts';
import { pagePath, queryOf } from './use-rows.ts';
import { type Selection, useSelection } from './use-selection.ts';
import './table.css';

export function TablePage(): ReactNode {
  const { params, migration } = useRoute();
  const query = queryOf(params);
  const [first, overview, selection] = [
    useRowPage(pagePath(query, 0)),
    useOverview(migration).data,
    useSelection(query),
  ];
  const showsMigration = (useMigrations()?.length ?? 0) > 1 && migration === undefined;
  const [cells, hasTitles] = [overview?.cells, Boolean(overview?.plans.length)];
  const columns = useMemo(() => columnsFor(cells ?? [], showsMigration, hasTitles), [cells, showsMigration, hasTitles]);
  useTitle('Rows');
  return (
    <div className="table-page">
      <div className="page-head">
        <h1>Rows</h1>
        <span className="muted" role="status">
          {first.data && overview && isFiltered(params)
            ? `${figure(first.data.total)} of ${figure(overview.total)}`
            : first.data && figure(first.data.total)}
        </span>
        <div className="actions">
          <KeyHelp />
          <Export query={query} />
        </div>
      </div>
      <Filters overview={overview} />
      <div className="card sheet">
        <Loaded query={first}>
          {(page) => (
            <>
              <Grid {...{ query, columns, selection }} first={page} />
              {page.total === 0 && (overview?.total === 0 ? <NoRows /> : <NoMatch />)}
            </>
          )}
        </Loaded>
      </div>
      {selection.rows.size > 0 && <BulkBar selection={selection} />}
    </div>
  );
}

function NoMatch(): ReactNode {
  const [{ bearer }, { params }] = [useSession(), useRoute()];
  return (
    <Empty icon={SearchX} title="No row matches" level={2}>
      {params.has('mine') ? (
        <>
          Your rows are those owned by {[bearer.name, ...bearer.owners].join(' or ')}. Put your name in a row's owners,
          or name your teams with <code>drover token create --owner</code>.
        </>
      ) : (
        'Try fewer filters, or other words.'
      )}
    </Empty>
  );
}

function BulkBar({ selection: { rows, clear } }: { selection: Selection }): ReactNode {
  const send = useCommand();
  return (
    <section className="bulk-bar" aria-label="Selected rows">
      <strong>{counted(rows.size, 'row')}</strong>
      {COMMAND_NAMES.map((command) => {
        const { label, icon: Icon } = COMMANDS[command];
        return (
          <button
            key={command}
            type="button"
            className="button"
            onClick={() => send({ command, rows: [...rows.values()], confirm: true, onDone: clear })}
          >
            <Icon />
            {label}
          </button>
        );
      })}
      <button type="button" className="button quiet" onClick={clear}>
        Cancel
      </button>
    </section>
  );
}

function Export({ query }: { query: string }): ReactNode {
  const [{ api }, toast] = [useSession(), useToast()];
  // A plain link could not send the token.
  async function download(): Promise<void> {
    const url = URL.createObjectURL(await (await api.open(`/api/rows.csv?${query}`)).blob());
    Object.assign(document.createElement('a'), { href: url, download: 'drover.csv' }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
  }
  return (
    <button type="button" className="button" onClick={() => download().catch((error) => toast(toastOf(error)))}>
      <Download />
      Export CSV
    </button>
  );
}

function KeyHelp(): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className="button quiet wide-only" onClick={() => setOpen(true)}>
        <Keyboard />
        Keys
      </button>
      {open && (
        <Dialog title="Keys in the table" onClose={() => setOpen(false)}>
          <dl className="keys">
            {KEY_HELP.map(([keys, does]) => (
              <div key={does}>
                <dt>{does}</dt>
                <dd>
                  {keys.map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </>
  );
}
