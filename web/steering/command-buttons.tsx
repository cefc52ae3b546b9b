import { type ReactNode, useState } from 'react';
import type { Command, RowSummary } from '../api/shapes.ts';
import { useSession } from '../shell/session.ts';
import { COMMAND_NAMES, COMMANDS, useCommand } from './commands.tsx';

interface Props {
  row: RowSummary;
  only?: readonly Command[];
}

/** The commands that a row takes. A question that arrives while the row is on screen is confirmed before it is approved. */
export function CommandButtons({ row, only = COMMAND_NAMES }: Props): ReactNode {
  const [{ maySteer }, send] = [useSession(), useCommand()];
  const [firstSeen] = useState(row.version);
  const [busy, setBusy] = useState(false);
  const likeliest = row.status === 'stuck' ? 'retry' : 'approve';
  const offered = only
    .filter((command) => maySteer && row.commands.includes(command))
    .sort((a, b) => Number(b === likeliest) - Number(a === likeliest));

  async function press(command: Command, clicks: number): Promise<void> {
    // The second click of a double one may land on a button that has just moved under it.
    if (clicks > 1 || busy) return;
    setBusy(true);
    const confirm =
      command === 'approve' ? row.version !== firstSeen : row.status !== 'review' && row.status !== 'stuck';
    await send({ command, confirm, rows: [row] }).finally(() => setBusy(false));
  }

  return (
    <div className="actions">
      {offered.map((command) => {
        const { label, icon: Icon } = COMMANDS[command];
        return (
          <button
            key={command}
            type="button"
            className={command === likeliest ? 'button primary' : 'button'}
            aria-disabled={busy}
            onClick={({ detail }) => press(command, detail)}
          >
            <Icon />
            {label}
          </button>
        );
      })}
    </div>
  );
}
