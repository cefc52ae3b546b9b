import {
  type Expression,
  type KyselyPlugin,
  type PluginTransformQueryArgs,
  type PluginTransformResultArgs,
  sql,
} from 'kysely';
import type { Database, Engine } from './tables.ts';

const DEFAULT_LEASE_MS = 60_000;

/** Tells workers that a row may have work, if and when the transaction commits. */
type Ring = (transaction: Database, rowId: number) => Promise<void>;

/** What differs between boards. It rides along as a plugin, which a transaction inherits, and changes no query. */
export class Traits implements KyselyPlugin {
  readonly engine: Engine;
  readonly leaseMs: number;
  readonly ring?: Ring;

  constructor(engine: Engine, { leaseMs = DEFAULT_LEASE_MS, ring }: { leaseMs?: number; ring?: Ring } = {}) {
    this.engine = engine;
    this.leaseMs = leaseMs;
    this.ring = ring;
  }

  transformQuery = ({ node }: PluginTransformQueryArgs): PluginTransformQueryArgs['node'] => node;
  transformResult = async ({ result }: PluginTransformResultArgs): Promise<PluginTransformResultArgs['result']> =>
    result;
}

export function traitsOf(db: Database): Traits {
  return db.getExecutor().plugins.find((plugin) => plugin instanceof Traits) as Traits;
}

/** A time from now by the board's own clock, as machines disagree about theirs. */
export function boardTime(db: Database, fromNowMs = 0): Expression<string> {
  if (traitsOf(db).engine === 'sqlite') return sql.val(new Date(Date.now() + fromNowMs).toISOString());
  const time = sql`clock_timestamp() at time zone 'utc' + ${fromNowMs} * interval '1 millisecond'`;
  return sql<string>`to_char(${time}, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
}

/** For `in`, as one parameter: both engines limit their number, and SQLite would keep a statement for each length. */
export function listOf<Value extends string | number>(db: Database, values: readonly Value[]): Expression<Value> {
  if (traitsOf(db).engine === 'sqlite') return sql`(select value from json_each(${JSON.stringify(values)}))`;
  return sql`(select unnest(${values}::${sql.raw(typeof values[0] === 'string' ? 'text' : 'integer')}[]))`;
}
