import { posix } from 'node:path';
import type { Ecosystem } from '../ecosystems/ecosystem.ts';
import { isFromTicket, ticketOf } from '../integrations/linear/ticket.ts';
import { kindOf, type Migration } from '../migration/definition.ts';
import { gatesWith } from '../migration/gates.ts';
import { adoptedBy, isChange, type Row } from '../model/row.ts';
import type { Services } from './services.ts';

/** A revert, and the repair of somebody else's pull request, take the migration's gates and none of its change. */
export function servicesFor(services: Services, row: Row): Services {
  if (isFromTicket(row)) return { ...services, migration: forTicket(services.migration, row) };
  if (isChange(row)) return forKind(services, row);
  const { name, title = name, gates, repair, pullRequest, ci, merge } = services.migration;
  const shared = { name, gates, repair, ci, merge, steps: [] };
  if (adoptedBy(row)) return { ...services, migration: { ...shared, title: `pull request ${adoptedBy(row)}` } };
  const migration: Migration = {
    ...{ ...shared, title: `Revert "${title}"`, pullRequest: { ...pullRequest, draft: false } },
    ...{ repair: { ...repair, maxTrials: 0, remember: false }, ci: { ...ci, maxAttempts: 0 } },
  };
  return { ...services, migration, crew: { ...services.crew, agents: [] } };
}

function forKind(services: Services, row: Row): Services {
  const {
    repair,
    urgent,
    rehearsal,
    scope: folders,
    vouchesForAll,
    gates,
    ...own
  } = kindOf(services.migration, row) ?? {};
  const scope = folders?.map((folder) => posix.join(folder, '.').replace(/\/$/, ''));
  const migration = { ...services.migration, ...own, gates: gatesWith(services.migration.gates, gates) };
  if (urgent) migration.pullRequest = { ...migration.pullRequest, draft: false };
  if (repair === false) {
    migration.repair = { ...migration.repair, maxTrials: 0, maxAttempts: 0, remember: false };
    migration.ci = { ...migration.ci, maxAttempts: 0 };
  }
  const ecosystem: Ecosystem = {
    ...services.ecosystem,
    open: (checkout, site, wanted) => services.ecosystem.open(checkout, site, { ...wanted, scope }),
  };
  return { ...services, migration, ecosystem, scope, vouchesForAll, general: services };
}

/** The title reaches commit messages and prompts unquoted, so it takes the ticket's identifier and none of its text. */
function forTicket(migration: Migration, row: Row): Migration {
  const { name, title = name, pullRequest } = migration;
  return {
    ...migration,
    title: `${ticketOf(row)?.identifier ?? row.key}: ${title}`,
    pullRequest: { ...pullRequest, draft: pullRequest?.draft ?? true },
  };
}
