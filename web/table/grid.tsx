import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual';
import {
  type CSSProperties,
  type KeyboardEvent,
  type ReactNode,
  useCallback,
  useEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import type { RowPage, RowSummary } from '../api/shapes.ts';
import { rowHref } from '../shell/route.ts';
import { useSession } from '../shell/session.ts';
import { useCommand } from '../steering/commands.tsx';
import { type Column, isEditable } from './columns.tsx';
import { GridHead } from './grid-head.tsx';
import { CURSOR_ID, GridRow, type RowActions } from './grid-row.tsx';
import { actionFor, type Cursor } from './keys.ts';
import { useRowsAt } from './use-rows.ts';
import type { Selection } from './use-selection.ts';

interface Props {
  query: string;
  first: RowPage;
  columns: readonly Column[];
  selection: Selection;
}

const ROW_HEIGHT = 40;
const CHECKBOX_WIDTH = 36;

/** The grid alone takes the focus and the keys, and names its active cell, because rows come and go as it scrolls. */
export function Grid({ query, first, columns: current, selection }: Props): ReactNode {
  const [{ maySteer }, send] = [useSession(), useCommand()];
  const grid = useRef<HTMLDivElement>(null);
  const lastSelected = useRef<number>(undefined);
  const shown = useRef(first);
  useEffect(() => {
    shown.current = first;
  });
  const [wanted, setCursor] = useState<Cursor>({ row: 0, column: 1 });
  /** A cell that is being edited keeps its place, whatever rows and columns the board gains meanwhile. */
  const [{ row: edited, columns = current }, setEdit] = useState<{ row?: RowSummary; columns?: typeof current }>({});
  const count = Math.max(first.total, edited ? wanted.row + 1 : 0);
  const cursor = { ...wanted, row: Math.max(Math.min(wanted.row, count - 1), 0) };
  const virtual = useVirtualizer({
    ...{ count, overscan: 12, scrollMargin: ROW_HEIGHT, scrollPaddingStart: ROW_HEIGHT, useFlushSync: false },
    getScrollElement: () => grid.current,
    estimateSize: () => ROW_HEIGHT,
    rangeExtractor: useCallback(
      (range) => [...new Set([...defaultRangeExtractor(range), cursor.row])].sort((a, b) => a - b),
      [cursor.row],
    ),
  });
  const indexes = count > 0 ? virtual.getVirtualIndexes() : [];
  const loadedAt = useRowsAt(query, first, indexes);
  const rowAt = (index: number): RowSummary | undefined => (index === cursor.row && edited) || loadedAt(index);

  // biome-ignore lint/correctness/useExhaustiveDependencies: other filters are another list, which starts at its top.
  useEffect(() => {
    grid.current?.scrollTo({ top: 0 });
    setCursor(({ column }) => ({ column, row: 0 }));
    lastSelected.current = undefined;
  }, [query]);

  const { toggle, addMatching } = selection;
  const actions = useMemo(
    (): RowActions => ({
      point(to, row) {
        setCursor(to);
        setEdit(maySteer && isEditable(columns[to.column] as Column, row) ? { row, columns } : {});
      },
      select(row, extend) {
        if (extend && lastSelected.current) addMatching(shown.current, [lastSelected.current, row.id]);
        else toggle(row);
        lastSelected.current = row.id;
        grid.current?.focus();
      },
      endEdit(row) {
        setEdit((edit) => (edit.row === row ? {} : edit));
        if (document.activeElement?.closest(`[data-row="${row.id}"]`)) queueMicrotask(() => grid.current?.focus());
      },
    }),
    [columns, maySteer, toggle, addMatching],
  );

  function onKeyDown(event: KeyboardEvent): void {
    const action =
      event.target === grid.current && actionFor(event, cursor, { row: count - 1, column: columns.length - 1 });
    if (!action) return;
    event.preventDefault();
    const row = rowAt(cursor.row);
    if (action.type === 'move') {
      if (action.selects && maySteer) selection.add([row, rowAt(action.to.row)].flatMap((each) => each ?? []));
      setCursor(action.to);
      virtual.scrollToIndex(action.to.row);
      requestAnimationFrame(() =>
        document.getElementById(CURSOR_ID)?.scrollIntoView({ block: 'nearest', inline: 'nearest' }),
      );
    } else if (action.type === 'clear') selection.clear();
    else if (!row) return;
    else if (action.type === 'enter' && maySteer && isEditable(columns[cursor.column] as Column, row))
      actions.point(cursor, row);
    else if (action.type === 'enter' || action.type === 'open') location.assign(rowHref(row.id));
    else if (!maySteer) return;
    else if (action.type === 'select') actions.select(row, false);
    else if (action.type === 'select-all') addMatching(first);
    else if (action.type === 'command') {
      const rows = selection.rows.size > 0 ? [...selection.rows.values()] : [row];
      void send({ command: action.command, rows, confirm: true, onDone: selection.clear });
    }
  }

  const tracks = columns.map(({ width, grows }) => (grows ? `minmax(${width}px, ${grows}fr)` : `${width}px`));
  const layout = {
    '--tracks': [...(maySteer ? [`${CHECKBOX_WIDTH}px`] : []), ...tracks].join(' '),
    '--least': `${columns.reduce((sum, { width }) => sum + width, maySteer ? CHECKBOX_WIDTH : 0)}px`,
    '--row-height': `${ROW_HEIGHT}px`,
  } as CSSProperties;
  return (
    <div
      ref={grid}
      className="grid"
      role="grid"
      aria-label="Rows"
      aria-rowcount={count + 1}
      aria-multiselectable={maySteer}
      aria-activedescendant={rowAt(cursor.row) && indexes.length > 0 ? CURSOR_ID : undefined}
      tabIndex={0}
      style={layout}
      onKeyDown={onKeyDown}
    >
      <GridHead columns={columns} selection={maySteer ? selection : undefined} page={first} />
      <div role="rowgroup" className="grid-body" style={{ height: count * ROW_HEIGHT }}>
        {indexes.map((index) => {
          const row = rowAt(index);
          return (
            <GridRow
              key={index}
              {...{ index, row, columns, actions, maySteer }}
              top={index * ROW_HEIGHT}
              selected={row !== undefined && selection.rows.has(row.id)}
              cursor={index === cursor.row ? cursor.column : undefined}
              editing={index === cursor.row && edited !== undefined}
            />
          );
        })}
      </div>
    </div>
  );
}
