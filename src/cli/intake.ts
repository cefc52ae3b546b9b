import type { Companion } from '../fleet/companion.ts';
import type { Migration } from '../migration/definition.ts';
import type { CompanionNeeds } from './companions.ts';
import { resolveTargets, type Target } from './targets.ts';

export interface IntakeNeeds extends CompanionNeeds {
  /** Their forges are placed, and the sandbox is chosen with them in mind. */
  allowed: readonly Target[];
  watch: boolean;
  mask(text: string): string;
}

/** The repositories that tickets may name. */
export async function allowedForTickets({ linear }: Migration, dir: string): Promise<Target[]> {
  return linear ? (await resolveTargets(linear.repositories, dir)).targets : [];
}

/** It is loaded only for a migration that asks for it. */
export async function openIntake({ migration, hosts, env, ...needs }: IntakeNeeds): Promise<Companion[]> {
  const { name, linear: settings } = migration;
  if (!settings) return [];
  const { Connection } = await import('../integrations/linear/connection.ts');
  const { Intake } = await import('../fleet/linear/intake.ts');
  const allowed = needs.allowed.map(({ target }) => ({ target, name: hosts.of(target)?.repository }));
  return [new Intake({ ...needs, allowed, settings, migration: name, connection: new Connection(env) })];
}
