import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { constants } from 'node:os';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import type { Board } from '../../board/board.ts';
import { DroverError } from '../../model/errors.ts';
import { toolchainName } from '../../model/evidence.ts';
import { branchOf, type Row } from '../../model/row.ts';
import { describeFailedInstall } from '../../verify/run-gates.ts';
import { addRealGit } from '../../workspace/real-git.ts';
import { findRow } from '../find-row.ts';
import { openHosts } from '../hosts.ts';
import { type MachineryFlags, withMachinery } from '../machinery.ts';
import { homeDir, withBoard } from '../settings.ts';
import { plain } from '../views/text.ts';

interface OpenFlags extends MachineryFlags {
  before?: boolean;
}

const note = (text: string): void => void process.stderr.write(`${plain(text)}\n`);

/** Gives a person a row's checkout, installed, with the Node and the package manager that its gates ran on. */
export async function open(name: string, command: string[], flags: OpenFlags): Promise<void> {
  const { id, dir, path } = await withBoard(async (board) => {
    const { row } = await board.row(await findRow(board, name));
    return { id: row.id, ...(await prepare(board, row, flags)) };
  });
  const [program = process.env.SHELL || '/bin/sh', ...args] = command;
  if (command.length > 0) {
    note('This command runs as you, with no sandbox.');
  } else {
    note('This shell is your own, with no sandbox. Leave it with: exit');
    note(`To hand a repair back: git commit, git push, and then outside: drover retry ${id}`);
  }
  // Ctrl-C is for the command.
  process.on('SIGINT', () => {});
  const env = { PATH: [...path, process.env.PATH].join(delimiter), PWD: dir };
  const { exitCode, signal, code } = await execa(program, args, { cwd: dir, env, stdio: 'inherit', reject: false });
  if (exitCode === undefined && !signal) throw new DroverError('usage', `${program} cannot be started (${code}).`);
  process.exitCode = signal ? 128 + constants.signals[signal] : exitCode;
}

async function prepare(board: Board, row: Row, flags: OpenFlags): Promise<{ dir: string; path: readonly string[] }> {
  const { id, base, baseline, reason } = row;
  if (!base) throw new DroverError('no-checkout', `Row ${id} has no commit to open yet. ${reason?.message ?? ''}`);
  const change = flags.before ? undefined : row.change;
  const commit = change?.head ?? base.commit;
  const range = (change ? row.evidence : baseline)?.toolchain.node;
  const root = join(homeDir(), 'checkouts', `${id}-${commit.slice(0, 10)}`);
  // Without this mark, the folder was never handed to a person, and holds nothing of theirs.
  const handedOver = join(root, 'ready');
  const { signal } = new AbortController();

  const hosts = openHosts();
  // With no token, git's own credentials may do.
  await hosts.place(row.target);

  const languages = baseline && (baseline.toolchain.parts ?? []).map(({ language }) => language);
  return withMachinery({ flags, hosts, targets: [row], languages, note, signal }, async ({ workspace, ecosystem }) => {
    const mirror = workspace.mirror(row.target);
    const reuse = existsSync(handedOver);
    // A checkout outlives its mirror, which `drover gc` may have removed.
    await (change ? mirror.restore(change, () => board.attachment(change.bundle)) : mirror.fetch(commit));
    const request = { mirror, commit, signal, branch: base.branch };
    const { checkout, site } = await workspace.lastingCheckout(request, root, { reuse });
    const project = await ecosystem.open(checkout, site, { range, scope: baseline?.toolchain.scope });
    note(`${checkout.dir}: ${toolchainName(project.toolchain)}, ${project.toolchain.packageManager}`);
    if (!reuse) {
      const lock = baseline?.lock ? await board.attachment(baseline.lock) : undefined;
      const installation = await project.install({ lock });
      if (installation.result.exitCode !== 0) note(describeFailedInstall(installation));
      // What installing wrote to tracked files must not pass for the person's edit.
      const tracked = new Set(checkout.files);
      await checkout.discard((await checkout.changes()).filter((path) => tracked.has(path)));
      await addRealGit(checkout, branchOf(row));
      await writeFile(handedOver, '');
    }
    return { dir: checkout.dir, path: project.path };
  });
}
