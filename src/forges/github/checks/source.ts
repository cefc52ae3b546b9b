import type { Check } from '../../../model/check.ts';

/** Where a result came from. A check's `run` lists its sources, with the one that decided its state first. */
type Source =
  | { type: 'status'; id: number }
  | { type: 'check-run'; id: number }
  /** With no `job` it is the workflow run as a whole. */
  | { type: 'actions'; id: number; attempt: number; job?: number };

export function nameOf(source: Source): string {
  const numbers = source.type === 'actions' ? [source.id, source.attempt, source.job] : [source.id];
  return [source.type, ...numbers.filter((number) => number !== undefined)].join('/');
}

export function sourcesOf({ run }: Check): Source[] {
  return run.split(' ').flatMap((name): Source[] => {
    const [type, ...numbers] = name.split('/');
    const [id, attempt = 1, job] = numbers.map(Number);
    if (!id) return [];
    if (type === 'actions') return [{ type, id, attempt, job }];
    return type === 'status' || type === 'check-run' ? [{ type, id }] : [];
  });
}
