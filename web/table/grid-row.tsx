import { type MouseEvent, memo, type ReactNode } from 'react';
import type { RowSummary } from '../api/shapes.ts';
import { nameOf } from '../parts/badges.tsx';
import { CellEditor } from '../steering/cell-editor.tsx';
import { type Column, isEditable } from './columns.tsx';
import type { Cursor } from './keys.ts';

export const CURSOR_ID = 'grid-cursor';

export interface RowActions {
  /** Puts the cursor on a cell, and edits it if it can be. */
  point(to: Cursor, row: RowSummary): void;
  select(row: RowSummary, extend: boolean): void;
  endEdit(row: RowSummary): void;
}

interface Props {
  index: number;
  top: number;
  /** Absent while its page loads. */
  row: RowSummary | undefined;
  columns: readonly Column[];
  actions: RowActions;
  maySteer: boolean;
  selected: boolean;
  /** The column that the cursor is in, on the row that it is on. */
  cursor: number | undefined;
  editing: boolean;
}

export const GridRow = memo(function GridRow(props: Props): ReactNode {
  const { index, top, row, columns, actions, maySteer, selected, cursor, editing } = props;
  const style = { transform: `translateY(${top}px)` };
  if (!row) return <div className="placeholder" style={style} aria-hidden="true" />;
  return (
    <div
      role="row"
      aria-rowindex={index + 2}
      aria-selected={maySteer ? selected : undefined}
      data-row={row.id}
      data-editing={editing || undefined}
      style={style}
    >
      {maySteer && (
        <div role="gridcell" className="select">
          <input
            type="checkbox"
            tabIndex={-1}
            aria-label={`Select ${nameOf(row)}`}
            checked={selected}
            readOnly
            onClick={({ shiftKey }) => actions.select(row, shiftKey)}
          />
        </div>
      )}
      {columns.map((column, at) => {
        const isEdited = editing && at === cursor;
        const point = ({ target }: MouseEvent): void => {
          if (!isEdited && !(target as Element).closest('a')) actions.point({ row: index, column: at }, row);
        };
        return (
          <div
            key={column.title}
            role="gridcell"
            id={at === cursor ? CURSOR_ID : undefined}
            className={column.numeric ? 'numeric' : undefined}
            aria-readonly={!(maySteer && isEditable(column, row))}
            data-cell={column.cell}
            onClick={point}
          >
            {column.show(row)}
            {isEdited && column.cell && (
              <CellEditor row={row} cell={column.cell} onClose={() => actions.endEdit(row)} />
            )}
          </div>
        );
      })}
    </div>
  );
});
