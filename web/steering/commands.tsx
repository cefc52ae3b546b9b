import { useQueryClient } from '@tanstack/react-query';
import { Check, type LucideIcon, RotateCw, SkipForward, X } from 'lucide-react';
import { createContext, type ReactNode, useContext, useState } from 'react';
import { refresh } from '../api/live.ts';
import { useMigrations } from '../api/queries.ts';
import type { Command, CommandResults, RowSummary, SeenRow } from '../api/shapes.ts';
import { nameOf } from '../parts/badges.tsx';
import { Verbatim } from '../parts/card.tsx';
import { Confirm } from '../parts/dialog.tsx';
import { counted, figure } from '../parts/format.ts';
import { type Toast, toastOf, useToast } from '../parts/toasts.tsx';
import { useSession } from '../shell/session.ts';

interface Wording {
  label: string;
  past: string;
  icon: LucideIcon;
  effect: string;
}

export const COMMANDS: Record<Command, Wording> = {
  approve: {
    label: 'Approve',
    past: 'Approved',
    icon: Check,
    effect: 'This answers yes to the question that each row asks, for its present commit. A row may then merge.',
  },
  reject: { label: 'Reject', past: 'Rejected', icon: X, effect: 'The row closes, and so does its pull request.' },
  retry: {
    label: 'Retry',
    past: 'Retried',
    icon: RotateCw,
    effect: 'A stuck row resumes, and any other starts again. Agents may run, and cost.',
  },
  skip: {
    label: 'Skip',
    past: 'Skipped',
    icon: SkipForward,
    effect: 'The row leaves the migration, and its pull request closes.',
  },
};
export const COMMAND_NAMES = Object.keys(COMMANDS) as Command[];

interface Order {
  command: Command;
  /** Each as the person saw it. */
  rows: readonly (SeenRow | RowSummary)[];
  confirm: boolean;
  onDone?(): void;
}

/** Well within what the server takes, so that no request is long. */
const BATCH = 500;
const SHOWN_REFUSALS = 3;

const CommandContext = createContext<(order: Order) => Promise<void>>(async () => {});

export const useCommand = (): ((order: Order) => Promise<void>) => useContext(CommandContext);

const onlyRowOf = ({ rows: [first, second] }: Order): RowSummary | undefined =>
  first && !second && 'name' in first ? first : undefined;

function subjectOf(order: Order, count = order.rows.length): string {
  const only = onlyRowOf(order);
  return only ? nameOf(only) : counted(count, 'row');
}

export function CommandProvider({ children }: { children: ReactNode }): ReactNode {
  const { api } = useSession();
  const [queries, toast, migrations] = [useQueryClient(), useToast(), useMigrations() ?? []];
  const [asked, setAsked] = useState<Order>();

  async function carryOut(order: Order): Promise<void> {
    const results: CommandResults['results'] = [];
    try {
      for (let start = 0; start < order.rows.length; start += BATCH) {
        const rows = order.rows.slice(start, start + BATCH).map(({ id, version }) => ({ id, version }));
        results.push(
          ...(await api.send<CommandResults>('POST', '/api/commands', { command: order.command, rows })).results,
        );
      }
      order.onDone?.();
    } catch (error) {
      toast(toastOf(error));
    }
    const own = onlyRowOf(order)?.migration;
    const moves = migrations.some(({ name, running }) => running && (own === undefined || name === own));
    if (results.length > 0) toast(reportOf(order, results, moves));
    await refresh(queries, { all: true, rows: [] });
  }

  const question = asked?.command === 'approve' && onlyRowOf(asked)?.reason?.message;
  return (
    <CommandContext value={async (order) => (order.confirm ? setAsked(order) : carryOut(order))}>
      {children}
      {asked && (
        <Confirm
          title={`${COMMANDS[asked.command].label} ${subjectOf(asked)}?`}
          action={COMMANDS[asked.command].label}
          onConfirm={() => carryOut(asked)}
          onClose={() => setAsked(undefined)}
        >
          {question && <Verbatim text={question} />}
          <p className="muted">
            {COMMANDS[asked.command].effect} A row that has changed since you saw it is left as it is.
          </p>
        </Confirm>
      )}
    </CommandContext>
  );
}

function reportOf(order: Order, results: CommandResults['results'], moves: boolean): Toast {
  const refusals = results.flatMap(({ error }) => error?.message ?? []);
  const taken = results.length - refusals.length;
  const { past } = COMMANDS[order.command];
  const title = taken > 0 ? `${past} ${subjectOf(order, taken)}` : `Not ${past.toLowerCase()}`;
  const more = refusals.length - SHOWN_REFUSALS;
  return {
    title: taken > 0 && refusals.length > 0 ? `${title}, and ${figure(refusals.length)} refused` : title,
    failed: refusals.length > 0,
    details: [
      ...refusals.slice(0, SHOWN_REFUSALS),
      ...(more > 0 ? [`And ${figure(more)} more.`] : []),
      ...(taken > 0 && !moves ? ['The migration is not running, so this takes effect in its next run.'] : []),
    ],
  };
}
