import { readFileSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { searchIn } from '../../forges/search.ts';
import type { Migration } from '../../migration/definition.ts';
import { openHosts, searchForge } from '../hosts.ts';
import type { LoadedMigration } from '../load-migration.ts';
import { oneLine } from '../views/text.ts';
import { readList } from './list.ts';
import { limitCount, locate, refuse, URL_LIKE } from './name.ts';

export interface Target {
  /** An absolute path or a URL. */
  target: string;
  waitsFor: string[];
}

export interface ResolvedTargets {
  targets: Target[];
  /** One line for each target that was named twice, and what was made of a table. */
  notes: string[];
  /** What a search would have found, had it not been archived. */
  archived?: string[];
}

/** Expands `@file` lists and searches of forges, makes paths absolute from `dir`, and keeps one of each repository. */
export async function resolveTargets(
  entries: NonNullable<Migration['targets']>,
  dir: string,
): Promise<ResolvedTargets> {
  const hosts = openHosts();
  const archived: string[] = [];
  const expanded = async (target: string): Promise<string[]> => {
    const search = searchIn(target);
    if (!search) return [target];
    const { found, ...left } = await searchForge(hosts, target, search, (text) =>
      process.stderr.write(`${oneLine(text)}\n`),
    );
    archived.push(...left.archived);
    return found.length > 0 ? found : refuse(`${target} matches no repository that the token may see.`);
  };
  const byRepository = new Map<string, Target>();
  const notes: string[] = [];
  for (const entry of entries) {
    const { target: given, waitsFor: awaited = [] } = typeof entry === 'string' ? { target: entry } : entry;
    const waitsFor: string[] = [];
    for (const name of awaited) {
      for (const each of await expanded(locate(name, dir))) {
        const earlier = byRepository.get(identityOf(each))?.target;
        waitsFor.push(
          earlier ?? refuse(`${given} waits for ${name}, which does not come before it among the targets.`),
        );
      }
    }
    const named: string[] = [];
    const list = given.startsWith('@') ? readList(given.slice(1), dir) : { targets: [locate(given, dir)], notes: [] };
    notes.push(...list.notes);
    for (const line of list.targets) named.push(...(await expanded(line)));
    for (const target of named) {
      const first = byRepository.get(identityOf(target));
      if (!first) byRepository.set(identityOf(target), { target, waitsFor });
      else
        notes.push(
          `${target} is listed twice${first.target === target ? '' : `, as ${first.target}`}, and gets one row.`,
        );
    }
    limitCount(byRepository.size);
  }
  return { targets: [...byRepository.values()], notes, archived: archived.length > 0 ? archived : undefined };
}

/** The same for every name of one repository: through a link, a linked working tree, or with and without `.git`. */
export function identityOf(target: string): string {
  const path = target.replace(/^file:\/\//, '');
  if (URL_LIKE.test(path)) return path.replace(/\.git$/, '');
  try {
    const dotGit = join(path, '.git');
    const linked = statSync(dotGit, { throwIfNoEntry: false })?.isFile() ? readFileSync(dotGit, 'utf8') : '';
    const main = /^gitdir: (.+?)(\/\.git)?\/worktrees\/[^/]+$/m.exec(linked)?.[1];
    return realpathSync(main ? resolve(path, main) : path);
  } catch {
    return path; // Its row will say what is wrong with it.
  }
}

/** Those on the command line, or else the migration's own. */
export function targetsOf({ migration, dir }: LoadedMigration, named: readonly string[]): Promise<ResolvedTargets> {
  return named.length > 0 ? resolveTargets(named, process.cwd()) : resolveTargets(migration.targets ?? [], dir);
}
