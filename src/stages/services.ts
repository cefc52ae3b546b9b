import type { Agent } from '../agents/agent.ts';
import type { Price } from '../agents/spec.ts';
import type { Board } from '../board/board.ts';
import type { Caps } from '../board/ledger.ts';
import type { Ecosystem } from '../ecosystems/ecosystem.ts';
import type { Parts } from '../ecosystems/part.ts';
import type { Hosts } from '../forges/hosts.ts';
import type { RowSpans } from '../integrations/row-spans.ts';
import type { Secrets } from '../integrations/secrets.ts';
import type { Migration } from '../migration/definition.ts';
import type { Risk } from '../model/finding.ts';
import type { Row } from '../model/row.ts';
import type { StageContext } from '../model/stage.ts';
import type { SkillLibrary } from '../repair/library.ts';
import type { Workspace } from '../workspace/workspace.ts';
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

/** What a helper needs of a stage's context. */
export type Reaching = Pick<StageContext, 'board' | 'signal'>;
