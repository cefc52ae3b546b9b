import { useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { ApiError } from '../api/client.ts';
import { refresh } from '../api/live.ts';
import type { RowSummary, StaleEdit } from '../api/shapes.ts';
import { nameOf, Risk } from '../parts/badges.tsx';
import { cellText, visible } from '../parts/format.ts';
import { toastOf, useToast } from '../parts/toasts.tsx';
import { useSession } from '../shell/session.ts';
import { type Choice, ChoiceMenu } from './choice-menu.tsx';
import { COMMAND_NAMES, COMMANDS, useCommand } from './commands.tsx';
import './steering.css';

interface Props {
  row: RowSummary;
  cell: string;
  onClose(): void;
}

/** Any other cell may be a verdict on the commit that the person saw, such as one that a merge requires. */
const ABOUT_ANY_COMMIT = ['owners', 'note'];

const cellIn = ({ cells }: RowSummary, cell: string): unknown => (Object.hasOwn(cells, cell) ? cells[cell] : null);

export const shownIn = (row: RowSummary, cell: string): string =>
  cell === 'owners' ? row.owners.join(', ') : cellText(cellIn(row, cell));

/** Edits one cell of the row as it was when the editor opened, so that the server can tell a stale edit. */
export function CellEditor({ row: opened, cell, onClose }: Props): ReactNode {
  const [{ api }, queries, toast, send] = [useSession(), useQueryClient(), useToast(), useCommand()];
  const [row, setRow] = useState(opened);
  const [text, setText] = useState(shownIn(opened, cell));
  const [newer, setNewer] = useState<string>();
  const [busy, setBusy] = useState(false);
  const label = `${cell} of ${nameOf(row)}`;

  async function save(value: unknown): Promise<void> {
    if (busy) return;
    setBusy(true);
    const edit = {
      value,
      previous: cellIn(row, cell),
      version: ABOUT_ANY_COMMIT.includes(cell) ? undefined : row.version,
    };
    const failure: unknown = await api.send('PUT', `/api/rows/${row.id}/cells/${encodeURIComponent(cell)}`, edit).then(
      () => undefined,
      (error) => error,
    );
    await refresh(queries, { all: false, rows: [row.id] });
    setBusy(false);
    if (!failure) return onClose();
    if (!(failure instanceof ApiError && failure.status === 409)) return toast(toastOf(failure));
    const { row: current } = failure.body as StaleEdit;
    const now = shownIn(current, cell);
    setRow(current);
    setNewer(
      `Not saved. ${failure.message} ${now ? `It now reads: ${visible(now.slice(0, 300))}` : 'It is now empty.'}`,
    );
  }

  if (cell === 'status') {
    const choices = COMMAND_NAMES.filter((command) => row.commands.includes(command)).map((command): Choice => {
      const { label: name, icon: Icon } = COMMANDS[command];
      const choose = (): void => {
        onClose();
        void send({ command, rows: [row], confirm: command === 'approve' });
      };
      return { name, icon: <Icon />, choose };
    });
    return <ChoiceMenu label={label} choices={choices} onClose={onClose} />;
  }
  if (cell === 'risk') {
    const levels = ['Lowest', 'Low', 'Medium', 'High', 'Highest'].map(
      (name, index): Choice => ({ name, icon: <Risk level={index + 1} />, choose: () => save(index + 1) }),
    );
    const choices = [...levels, { name: 'Score it again', choose: () => save(null) }];
    return <ChoiceMenu label={label} choices={choices} warning={newer} onClose={onClose} />;
  }
  const changed = text !== shownIn(row, cell);
  const finish = (): unknown => (changed ? save(valueFrom(cell, text)) : onClose());
  // An input would join the lines.
  const Field = shownIn(opened, cell).includes('\n') ? 'textarea' : 'input';
  return (
    <div className="editor">
      <Field
        ref={selectOnce}
        aria-label={label}
        value={text}
        onChange={({ target }) => setText(target.value)}
        // Leaving never saves over a newer value, and nor does a look at another window.
        onBlur={() => document.hasFocus() && !busy && (newer ? onClose() : finish())}
        onKeyDown={(event) => {
          event.stopPropagation();
          const breaksLine = Field === 'textarea' && event.shiftKey;
          if (event.key === 'Enter' && !event.nativeEvent.isComposing && !breaksLine) {
            event.preventDefault();
            finish();
          }
          if (event.key === 'Escape') {
            setBusy(true);
            onClose();
          }
        }}
      />
      {newer && (
        <p className="popover note" data-tone="review" role="alert">
          {newer}
          <span className="muted">Enter saves yours over it. Escape keeps it.</span>
        </p>
      )}
    </div>
  );
}

function selectOnce(input: HTMLInputElement | HTMLTextAreaElement | null): void {
  input?.focus();
  input?.select();
}

/** As `drover set` reads it: JSON where it is JSON and reads back as typed, and empty to hand the cell back. */
function valueFrom(cell: string, text: string): unknown {
  if (text.trim() === '') return null;
  if (cell === 'owners') return text.split(',').flatMap((owner) => owner.trim() || []);
  if (cell === 'note') return text;
  try {
    const parsed: unknown = JSON.parse(text);
    return typeof parsed !== 'number' || String(parsed) === text ? parsed : text;
  } catch {
    return text;
  }
}
