import type { TestResult, TestStatus } from '../../model/tests.ts';

/** A result as a runner gave it, before it has an id. */
export interface Outcome {
  runner: string;
  /** Relative to the checkout. Empty where it is not known. */
  file: string;
  titles: string[];
  status: TestStatus;
  retried?: boolean | undefined;
  /** A file or suite. It is a result only when it failed and nothing inside it did. */
  group?: boolean | undefined;
  message?: string | undefined;
}

/** Stands for results beyond a limit. Dropping them silently could hide a failure. */
export function cutShort(runner: string, file: string): Outcome {
  const message = 'The run reported more than Drover reads, so some results are missing.';
  return { runner, file, titles: ['(too many results)'], status: 'failed', message };
}

/** `stable` removes from a text whatever differs between checkouts and toolchains. */
export function toResults(outcomes: readonly Outcome[], stable: (text: string) => string): TestResult[] {
  const taken = new Set<string>();
  const repeats = new Map<string, number>();
  return withoutExplainedGroups(outcomes).map(({ runner, file, titles, status, retried, message }) => {
    const parts = [file, ...titles].filter((part) => part !== '');
    const name = stable(parts.join(' > ') || `(${runner})`).replace(/\s+/g, ' ');
    let count = repeats.get(name) ?? 1;
    let id = name;
    while (taken.has(id)) id = `${name} #${++count}`;
    repeats.set(name, count);
    taken.add(id);
    if (retried) return { id, status, retried };
    return status === 'failed' && message ? { id, status, message: stable(message) } : { id, status };
  });
}

function withoutExplainedGroups(outcomes: readonly Outcome[]): Outcome[] {
  const stepsOf = ({ file, titles }: Outcome) => [...file.split('/').filter(Boolean), ...titles];
  const explained = new Set<string>();
  const explain = (outcome: Outcome) => {
    const steps = stepsOf(outcome);
    for (let depth = 0; depth <= steps.length; depth++) explained.add(steps.slice(0, depth).join('\0'));
  };

  const failures = outcomes.filter(({ status }) => status === 'failed');
  for (const failure of failures) if (!failure.group) explain(failure);
  // The innermost explains those around it, and of two reports of one group the one that says why is kept.
  const groups = failures
    .filter(({ group }) => group)
    .sort((a, b) => stepsOf(b).length - stepsOf(a).length || Number(!a.message) - Number(!b.message));
  const kept = new Set<Outcome>();
  for (const group of groups) {
    if (explained.has(stepsOf(group).join('\0'))) continue;
    kept.add(group);
    explain(group);
  }
  return outcomes.filter((outcome) => !outcome.group || kept.has(outcome));
}
