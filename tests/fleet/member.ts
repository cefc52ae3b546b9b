import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Row } from '../../src/model/row.ts';
import { BRANCH, deployed } from '../support/forge-story.ts';
import { patiently } from '../support/forges/gitea/people.ts';
import type { TestGitea } from '../support/forges/gitea.ts';
import type { TestOrganisation } from '../support/forges/test-forge.ts';
import type { Files } from '../support/registry.ts';
import type { User } from '../support/story.ts';
import { BOARD_AWAY } from './crew.ts';
import { KINDS } from './kinds.ts';

interface World {
  user: User;
  gitea: TestGitea;
  org: TestOrganisation;
  /** What a webhook does: it has the row look at the forge now. */
  hasten(row: number): Promise<void>;
}

const NOTED_EVERY = 5;
const GITEA_AWAY = /fetch failed|terminated|git .*push/s;

export const standingOf = ({ status, reason }: Row): string => `${status} ${reason?.code ?? ''}`.trim();

/** One repository of the fleet, with its CI and its people, and a record of what they did. */
export async function newMember({ user, gitea, org, hasten }: World, kindName: string, index: number) {
  const kind = KINDS[kindName];
  const name = `${String(index).padStart(3, '0')}-${kindName}`;
  // No two share a commit, so nothing that is known of one can stand in for another.
  const repo = await gitea.plant(`${org.name}/${name}`, {
    ...deployed('version'),
    ...kind.files,
    'README.md': `${name}\n`,
  });
  const bare = join(gitea.folder, 'repositories', `${repo.path}.git`);
  /** Hundreds are asked in each round, which leaves no time to start git. */
  const tip = async (branch: string) =>
    (await readFile(join(bare, 'refs/heads', branch), 'utf8').catch(() => '')).trim();
  const start = await tip('main');
  const did = { onMain: {} as Files, onBranch: {} as Files, commands: [] as string[], note: '' };
  const verdicts = new Map<string, boolean>();
  let isPending = kind.meanwhile !== undefined;

  async function passes(commit: string, script: string): Promise<boolean> {
    const cwd = await mkdtemp(join(user.dir, 'ci-'));
    const line = 'git -c safe.directory="$1" --git-dir "$1" archive "$2" | tar -x && "$3" "$4"';
    const { failed } = await execa('sh', ['-c', line, 'sh', bare, commit, process.execPath, script], {
      ...{ cwd, env: user.env, extendEnv: false, reject: false },
    });
    await rm(cwd, { recursive: true });
    return !failed;
  }

  async function ci(commit: string): Promise<void> {
    const passed = await passes(commit, 'smoke.js');
    verdicts.set(commit, passed);
    const report = (state: 'passed' | 'failed') => patiently(GITEA_AWAY, () => repo.status(commit, 'smoke', state));
    if (kind.ciFlakes && commit !== start) await report('failed');
    await report(passed ? 'passed' : 'failed');
  }

  async function drover(row: Row, command: string, ...more: string[]): Promise<void> {
    await patiently(BOARD_AWAY, async () => {
      const { failed, stderr } = await user.drover(command, String(row.id), ...more);
      if (failed) throw new Error(`drover ${command} ${row.id}: ${stderr}`);
    });
    did.commands.push(command);
  }

  async function commit(files: Files, branch: string): Promise<void> {
    await patiently(GITEA_AWAY, () => repo.commit(files, { branch }));
    Object.assign(branch === BRANCH ? did.onBranch : did.onMain, files);
  }

  await ci(start);
  return {
    ...{ name, kind, repo, start, did, verdicts, passes },
    /** Whatever CI and people have to do, now that the row is so. */
    async attend(row: Row): Promise<void> {
      if (index % NOTED_EVERY === 0 && !did.note && row.status !== 'queued') {
        did.note = `Seen-at-${row.status}`;
        await drover(row, 'set', `note=${did.note}`);
      }
      if (row.reason && row.reason.code === kind.approves && !did.commands.includes('approve'))
        await drover(row, 'approve');
      const head = await tip(BRANCH);
      if (isPending) {
        if (!row.pr?.number) return;
        await kind.meanwhile?.({
          onMain: (files) => commit(files, 'main'),
          onBranch: (files) => commit(files, BRANCH),
          drover: (command) => drover(row, command),
        });
        isPending = false;
      }
      if (!head || verdicts.has(head)) return;
      await ci(head);
      await hasten(row.id);
    },
    /** Drover has had its say on all that people did. */
    isAtRest: (row: Row): boolean =>
      !isPending && standingOf(row) === kind.ends && (kind.pull !== 'closed' || row.pr?.closed === true),
  };
}

export type Member = Awaited<ReturnType<typeof newMember>>;
