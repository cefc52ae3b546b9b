import type { Board } from '../board/board.ts';
import type { Companion } from '../fleet/companion.ts';
import type { Hosts } from '../forges/hosts.ts';
import type { Migration } from '../migration/definition.ts';
import type { Target } from './targets/index.ts';

interface CompanionNeeds {
  board: Board;
  migration: Migration;
  hosts: Hosts;
  /** What tickets may name. Their forges are placed, and the sandbox is chosen with them in mind. */
  allowed: readonly Target[];
  env: NodeJS.ProcessEnv;
  dryRun: boolean;
  watch: boolean;
  /** For a worker. */
  joins?: boolean;
  /** From `--poll`. */
  pollMs?: number;
  mask(text: string): string;
  note(text: string): void;
}

/** Each is loaded only for a migration that asks for it. The intake comes first, so that the mirror begins with its rows. */
export async function openCompanions({ migration, hosts, ...needs }: CompanionNeeds): Promise<Companion[]> {
  const { name, linear, monday } = migration;
  const companions: Companion[] = [];
  if (linear) {
    const { Connection } = await import('../integrations/linear/connection.ts');
    const { Intake } = await import('../fleet/linear/intake.ts');
    const allowed = needs.allowed.map(({ target }) => ({ target, name: hosts.of(target)?.repository }));
    const connection = new Connection(needs.env);
    companions.push(new Intake({ ...needs, allowed, connection, settings: linear, migration: name }));
  }
  if (monday && !needs.dryRun) {
    const { MondayMirror } = await import('../fleet/monday/mirror.ts');
    companions.push(new MondayMirror({ ...needs, migration: { ...migration, monday } }));
  }
  return companions;
}
