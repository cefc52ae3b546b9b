import { setTimeout as delay } from 'node:timers/promises';
import type { Admission, Shortfall } from '../board/ledger.ts';
import { DroverError } from '../model/errors.ts';
import { dollars } from '../model/spend.ts';

const POLL_MS = 200;

const UNITS: Record<Shortfall['cap'], (amount: number) => string> = {
  maxUsd: dollars,
  maxTokens: (amount) => `${amount.toLocaleString('en')} tokens`,
  maxTurns: (amount) => `${amount} turn${amount === 1 ? '' : 's'}`,
  maxMinutes: (amount) => `${Number(amount.toFixed(2))} minutes`,
};

/** Waits in place for other rows' reservations to come back, as a conversation cannot be parked and taken up again. */
export async function admitted<Granted>(ask: () => Promise<Admission<Granted>>, signal: AbortSignal): Promise<Granted> {
  for (;;) {
    signal.throwIfAborted();
    const admission = await ask();
    if (admission === 'wait') await delay(POLL_MS);
    else if ('granted' in admission) return admission.granted;
    else throw overBudget(admission.short);
  }
}

export function overBudget({ scope, cap, limit, spent, wanted }: Shortfall): DroverError {
  const unit = UNITS[cap];
  const next = cap === 'maxUsd' || cap === 'maxTokens' ? `, and the next call could take ${unit(wanted)}` : '';
  const flag = cap === 'maxUsd' ? `${scope === 'row' ? '--max-row-usd' : '--max-usd'} or ` : '';
  return new DroverError(
    'budget-exceeded',
    `The ${scope}'s budget of ${unit(limit)} stopped it. Spent: ${unit(spent)}${next}.`,
    `Raise ${flag}repair.${scope === 'row' ? 'perRow.' : ''}${cap}.`,
  );
}
