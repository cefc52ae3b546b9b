import { posix } from 'node:path';
import type { Agent } from '../agents/agent.ts';
import type { Price } from '../agents/spec.ts';
import type { Board } from '../board/board.ts';
import type { Caps } from '../board/ledger.ts';
import type { Ecosystem, WantedToolchain } from '../ecosystems/ecosystem.ts';
import type { Parts } from '../ecosystems/part.ts';
import type { Hosts } from '../forges/hosts.ts';
import type { Proposal } from '../forges/local/proposal.ts';
import { isFromTicket, ticketOf } from '../integrations/linear/ticket.ts';
import type { RowSpans } from '../integrations/row-spans.ts';
import type { Secrets } from '../integrations/secrets.ts';
import { kindOf, type Migration } from '../migration/definition.ts';
import { gateSettingsOf, gatesWith } from '../migration/gates.ts';
import type { Risk } from '../model/finding.ts';
import { adoptedBy, branchOf, cellsOf, isChange, type Row } from '../model/row.ts';
import type { Deploy } from '../model/run-time.ts';
import type { StageContext } from '../model/stage.ts';
import type { SkillLibrary } from '../repair/library.ts';
import { Verifier } from '../verify/verifier.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { environmentFor, type Means } from './deployments.ts';
import type { Lookout } from './forge/lookout.ts';
import type { Census } from './rollout/census.ts';

/** What Drover's own stages work with. */
export interface Services {
  migration: Migration;
  policy: { autoMerge: boolean; maxRisk: Risk };
  hosts: Pick<Hosts, 'of' | 'place'>;
  lookout: Lookout;
  census: Census;
  /** How often a stage that watches the forge looks again. */
  pollMs: number;
  /** For probes and MCP servers, which take from it only what they name. */
  env: NodeJS.ProcessEnv;
  /** Whether anybody is told of a release, so that it is worth looking for. */
  tellsReleases: boolean;
  /** Takes in what people have said in other tools, or says why that cannot be done. */
  whyUnheard(row: Row): Promise<string | undefined>;
  workspace: Workspace;
  ecosystem: Ecosystem;
  parts: Parts;
  skills: SkillLibrary;
  board: Pick<Board, 'ledger' | 'runs' | 'fixes' | 'notebook' | 'isLeased' | 'row' | 'events' | 'command'> &
    Pick<Board, 'rows' | 'ids' | 'revisionOf' | 'place' | 'withLease' | 'migrations' | 'records' | 'tenure'>;
  crew: Crew;
  /** The folders that this row's gates cover, where not all. */
  scope?: readonly string[];
  vouchesForAll?: boolean;
  /** Those that these were narrowed from, for one row. */
  general?: Services;
}

/** The agents of a run, and what holds them. With none, rules and remembered fixes still repair. */
export interface Crew {
  /** Differs when the agents or their settings do. */
  id: string;
  /** Cheapest first. */
  agents: readonly Agent[];
  judge?: Agent;
  caps: Caps;
  /** For models with no known price. */
  price?: Price;
  secrets: Secrets;
  spans: Pick<RowSpans, 'stageOf'>;
}

type Context = Pick<StageContext, 'board' | 'signal'>;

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

export function verifierFor(services: Services, row: Row, { board, signal }: Context): Verifier {
  const { workspace, ecosystem, migration } = services;
  const [settings, { base }] = [gateSettingsOf(migration), cellsOf(row, 'base')];
  const means = settings.deploy && meansToDeploy(services, settings.deploy, board);
  return new Verifier({
    ...{ workspace, ecosystem, signal, settings, attachments: board, branch: base.branch },
    mirror: workspace.mirror(row.target, signal),
    environment: means && environmentFor(means, { ...row, base }, services.scope, signal),
  });
}

export function meansToDeploy(services: Services, deploy: Deploy, board: Context['board']): Means {
  const { signal } = new AbortController();
  return {
    ...{ board: services.board, migration: services.migration.name, deploy },
    async tearDown(row, variables) {
      const { commit } = cellsOf(row, 'base').base;
      await services.workspace.mirror(row.target, signal).fetch(commit);
      const verifier = verifierFor(servicesFor(services.general ?? services, row), row, { board, signal });
      await verifier.tearDown(commit, toolchainBefore(services.migration), {
        deploy,
        variables,
        environment: services.board.tenure,
      });
    },
  };
}

export function toolchainBefore({ node }: Migration): WantedToolchain {
  return { range: node?.from, olderThan: node?.to };
}

/** The row's change, with its commits in the mirror even if the cache was deleted since they were made. */
export async function proposalOf({ workspace }: Services, row: Row, { board, signal }: Context): Promise<Proposal> {
  const { base, change } = cellsOf(row, 'base', 'change');
  const mirror = workspace.mirror(row.target, signal);
  await mirror.restore(change, () => board.attachment(change.bundle));
  return { mirror, base, head: change.head, branch: branchOf(row) };
}
