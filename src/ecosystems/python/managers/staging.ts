import { rm } from 'node:fs/promises';
import { basename, join, posix } from 'node:path';
import { stringify } from 'smol-toml';
import type { CommandResult, Grant } from '../../../model/command.ts';
import { clearInside, readInside, writeInside } from '../../checkout-files.ts';
import type { Move, Moved } from '../../updates.ts';
import { type Line, online } from '../download/online.ts';
import { readManifest } from '../manifests/manifest-text.ts';
import type { Project } from '../manifests/project.ts';
import { inTurn, type Session } from '../session.ts';
import { type Table, textsAt } from '../syntax/toml-values.ts';
import { lockFindings } from './lock-findings.ts';

type Staged = CommandResult & { lock?: string };

interface Staging {
  project: Project;
  grant?: Grant;
  /** The lockfile to start from. */
  lock?: string;
  /** By their paths in the project, TOML files with nothing in them that runs code. None if the project needs more. */
  copies?: Record<string, Table>;
  work(line: Line, cwd: string): Promise<CommandResult>;
}

/**
 * Runs uv or Poetry with the user's logins, on a copy that holds only harmless settings and may build nothing. Where
 * that cannot work, it runs again in the checkout, with no secret. The checkout's lockfile ends as it began.
 */
export async function staged(session: Session, staging: Staging): Promise<Staged> {
  const { project, grant, lock, copies, work } = staging;
  const name = basename(project.lock.file);
  const copied =
    copies &&
    (await online(session, { trusted: true, project }, async (line) => {
      const cwd = join(line.folder, 'project');
      for (const [file, table] of Object.entries(copies))
        await writeInside(line.folder, posix.join('project', file), stringify(table));
      if (lock !== undefined) await writeInside(cwd, name, lock.replace(/^\uFEFF/, ''));
      return { ...(await work(line, cwd)), lock: await readManifest(cwd, name) };
    }));
  if (copied && (copied.exitCode === 0 || copied.endedBy)) return copied;

  const root = session.checkout.dir;
  const original = await readInside(root, project.lock.file);
  try {
    if (lock !== undefined) await writeInside(root, project.lock.file, lock);
    const result = await online(session, { trusted: false, project, grant }, (line) =>
      work(line, join(root, project.dir)),
    );
    const open = { ...result, lock: await readManifest(root, project.lock.file) };
    // Without the login, the second failure may be only that of the login.
    return copied && open.exitCode !== 0 && session.settings.logins.length > 0 ? inTurn(copied, open) : open;
  } finally {
    if (original) await writeInside(root, project.lock.file, original);
    else await rm(await clearInside(root, project.lock.file), { force: true });
  }
}

/** Keeps the lockfile of a run that passed, with the line endings that the old one had. */
export async function saveLock(
  { checkout }: Session,
  project: Project,
  moves: readonly Move[],
  { lock, ...result }: Staged,
): Promise<Moved> {
  if (result.exitCode !== 0 || !lock) return { ...result, findings: [] };
  const text = lock.replace(/\r?\n/g, project.lock.text?.includes('\r\n') ? '\r\n' : '\n');
  if (text !== project.lock.text) await writeInside(checkout.dir, project.lock.file, text);
  return { ...result, findings: lockFindings(project, text, moves) };
}

/** Whether all that it needs comes from indexes on the network, and can be told without a build. */
export function isStatic({ manager, entries, members, sources, dir }: Project): boolean {
  const computed = (toml: Table): string => textsAt(toml, 'project', 'dynamic').join();
  return (
    entries.every(({ url }) => !url) &&
    sources.indexes.every(({ url }) => /^https?:\/\//.test(url)) &&
    members.every((member) => !posix.relative(dir, member.dir).startsWith('..')) &&
    members.every(({ toml }) => manager === 'Poetry' || !/dependencies|requires-python/.test(computed(toml)))
  );
}
