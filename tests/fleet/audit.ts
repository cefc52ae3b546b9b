import { expect } from 'vitest';
import type { Board } from '../../src/board/board.ts';
import { BRANCH } from '../support/forge-story.ts';
import { type Member, standingOf } from './member.ts';

/** Holds what Gitea and the board say of one repository against what its kind and its people call for. */
export async function audit(board: Board, id: number, member: Member, mergeCutOff: boolean): Promise<void> {
  const { name, kind, repo, start, did, verdicts, passes } = member;
  const [{ row }, events, pulls] = await Promise.all([board.row(id), board.events(id), repo.pulls()]);
  const merges = kind.ends === 'merged';
  // Gitea moves the base first and notes the merge later, and its crash can fall in between.
  const pull = merges && mergeCutOff && pulls[0]?.state === 'open' ? 'open' : kind.pull;
  const subjects = (await repo.git('log', '--format=%s', `${start}..main`)).split('\n').filter(Boolean);
  const textsOn = async (branch: string, files: object) =>
    Object.fromEntries(
      await Promise.all(
        Object.keys(files).map(async (file) => [file, `${await repo.git('show', `${branch}:${file}`)}\n`]),
      ),
    );

  expect
    .soft(
      {
        ends: standingOf(row),
        pulls: pulls.map(({ state }) => state),
        landings: subjects.filter((subject) => subject !== 'Change something').length,
        mergeEvents: events.filter(({ to }) => to === 'merged').length,
        isRenamed: (await repo.git('show', 'main:lib.js')).includes('total'),
        onMain: await textsOn('main', did.onMain),
        onBranch: await textsOn(merges ? 'main' : BRANCH, did.onBranch),
        commands: events.filter(({ actor }) => actor.startsWith('person:')).map(({ action }) => action),
        note: row.note ?? '',
      },
      name,
    )
    .toEqual({
      ends: kind.ends,
      pulls: pull ? [pull] : [],
      landings: Number(merges),
      mergeEvents: Number(merges),
      isRenamed: merges,
      ...did,
    });
  if (pulls[0]) expect.soft((await repo.comments(pulls[0].number)).length, name).toBeLessThanOrEqual(1);
  if (!merges) return;
  const head = row.evidence?.head ?? '';
  expect.soft(row.pr?.landed?.head, `${name}: the board names what was merged`).toBe(head);
  expect.soft(verdicts.get(head), `${name}: CI passed what was merged`).toBe(true);
  expect.soft(await repo.git('diff', head, 'main'), `${name}: main is what was verified`).toBe('');
  expect.soft(await passes('main', 'test.js'), `${name}: main passes its tests`).toBe(true);
}
