import type { News, NewsKind } from '../integrations/chat/index.ts';
import { type Outlook, titleOf } from '../model/plan.ts';
import { isChange, ownersOf, type Row, repositoryName, revertedBy } from '../model/row.ts';
import type { Pause } from '../stages/rollout/breaker.ts';

/**
 * All that is worth telling of the rows as they stand. An id names the fact and not the moment, so a row that is
 * refreshed and comes back to the same question is no news.
 */
export function newsOf(row: Row, anomaly: readonly string[] = []): News[] {
  const { id, migration, status, reason, pr, health, investigation } = row;
  const piece = (kind: NewsKind, text: string, detail = '', url = pr?.number ? pr.address : undefined): News => ({
    ...{ id: [migration, id, kind, detail].filter(Boolean).join(':'), kind, migration, row: id, text, url },
    ...{ target: nameOf(row), owners: ownersOf(row) },
  });
  const why = reason?.message.split('\n', 1)[0] ?? '';
  const found = typeof investigation === 'string' ? investigation : undefined;
  return [
    (status === 'review' || status === 'stuck') && piece(status, why, reason?.code),
    status === 'merged' && isChange(row) && piece('merged', `It is on ${row.base?.branch ?? 'the default branch'}.`),
    status === 'merged' && pr?.released && piece('released', `It is in ${pr.released.tag}.`, '', pr.released.url),
    status === 'reverted' && piece('reverted', why),
    status === 'merged' &&
      health === 'unknown' &&
      piece('review', `Nothing shows that it is healthy. See: drover show ${id}`, 'health'),
    health === 'anomaly' && piece('anomaly', anomaly.join(' ') || 'Something went wrong after the merge.'),
    found && piece('anomaly', `An agent looked into it: ${found}`, 'investigation'),
  ].filter((each) => typeof each === 'object');
}

export function newsOfPause(migration: string, { why, at }: Pause): News {
  const text = `${why} To go on: drover resume ${migration}`;
  return { id: `${migration}:paused:${at}`, kind: 'paused', migration, target: migration, text, owners: [] };
}

export function newsOfPlan(migration: string, { target, news }: Outlook): News[] {
  return news.map(({ id, subject, ...rest }) => ({
    ...{ ...rest, migration, id: `${migration}:${id}` },
    target: repositoryName(target) + (subject && ` (${subject})`),
  }));
}

function nameOf(row: Row): string {
  return repositoryName(row.target) + (revertedBy(row) ? ' (revert)' : row.key && ` (${titleOf(row) ?? row.key})`);
}
