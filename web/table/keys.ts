import type { KeyboardEvent } from 'react';
import type { Command } from '../api/shapes.ts';

export interface Cursor {
  row: number;
  column: number;
}

type KeyAction =
  | { type: 'move'; to: Cursor; selects: boolean }
  | { type: 'command'; command: Command }
  | { type: 'enter' | 'open' | 'select' | 'select-all' | 'clear' };

export const KEY_HELP: readonly (readonly [keys: string[], does: string])[] = [
  [['↑', '↓', '←', '→', 'j', 'k'], 'Move'],
  [['Home', 'End', 'PgUp', 'PgDn'], 'Move far'],
  [['Enter'], 'Edit the cell, or open the row'],
  [['o'], 'Open the row'],
  [['Space', 'x'], 'Select the row'],
  [['Shift ↑', 'Shift ↓'], 'Select while moving'],
  [['Ctrl A'], 'Select all that match'],
  [['a', 'd', 'r', 's'], 'Approve, reject, retry or skip'],
  [['/'], 'Search'],
  [['Esc'], 'Cancel, or select nothing'],
];

const PAGE = 15;
const MOVES: Record<string, readonly [rows: number, columns: number]> = {
  ...{ ArrowDown: [1, 0], j: [1, 0], ArrowUp: [-1, 0], k: [-1, 0], ArrowRight: [0, 1], ArrowLeft: [0, -1] },
  ...{ PageDown: [PAGE, 0], PageUp: [-PAGE, 0], End: [Infinity, 0], Home: [-Infinity, 0] },
};
const COMMAND_KEYS: Record<string, Command> = { a: 'approve', d: 'reject', r: 'retry', s: 'skip' };
const OTHER_KEYS = { Enter: 'enter', o: 'open', ' ': 'select', x: 'select', Escape: 'clear' } as const;

/** `last` is the cell in the bottom right corner. */
export function actionFor(
  { key, shiftKey, ctrlKey, metaKey, altKey }: KeyboardEvent,
  at: Cursor,
  last: Cursor,
): KeyAction | undefined {
  if (ctrlKey || metaKey || altKey) return key === 'a' && !altKey ? { type: 'select-all' } : undefined;
  const [move, command, other] = [MOVES[key], COMMAND_KEYS[key], OTHER_KEYS[key as keyof typeof OTHER_KEYS]];
  if (!move) return command ? { type: 'command', command } : other && { type: other };
  const within = (value: number, max: number): number => Math.max(Math.min(value, max), 0);
  const to = { row: within(at.row + move[0], last.row), column: within(at.column + move[1], last.column) };
  return { type: 'move', to, selects: shiftKey && Math.abs(move[0]) === 1 };
}
