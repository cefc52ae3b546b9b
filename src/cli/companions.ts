import type { Board } from '../board/board.ts';
import type { Companion } from '../fleet/companion.ts';
import type { Hosts } from '../forges/hosts.ts';
import type { Migration } from '../migration/definition.ts';

export interface CompanionNeeds {
  board: Board;
  migration: Migration;
  /** Where the migration's own relative targets start. */
  dir: string;
  hosts: Hosts;
  env: NodeJS.ProcessEnv;
  dryRun: boolean;
  /** From `--poll`. */
  pollMs?: number;
  note(text: string): void;
}

/** Each is loaded only for a migration that asks for it. */
export async function openCompanions(needs: CompanionNeeds): Promise<Companion[]> {
  const companions: Companion[] = [];
  const { migration, dryRun } = needs;
  if (migration.monday && !dryRun) {
    const { MondayMirror } = await import('../fleet/monday/mirror.ts');
    companions.push(new MondayMirror({ ...needs, migration: { ...migration, monday: migration.monday } }));
  }
  return companions;
}
