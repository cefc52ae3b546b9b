import { DatabaseSync } from '@photostructure/sqlite';
import {
  CompiledQuery,
  type DatabaseConnection,
  type Driver,
  Kysely,
  type SqliteDatabase,
  SqliteDialect,
  SqliteDriver,
} from 'kysely';
import { storable } from './storable.ts';
import type { Database } from './tables.ts';
import { Traits } from './traits.ts';

const BUSY_TIMEOUT_MS = 30_000;

/** A deferred transaction that reads and then writes fails at once when another process wrote in between. */
class ImmediateDriver extends SqliteDriver {
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw('begin immediate'));
  }

  /** SQLite rolls back by itself on a full disk, and a second rollback's error would hide that cause. */
  override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    await super.rollbackTransaction(connection).catch(() => {});
  }
}

export function openSqlite(file: string): Database {
  const sqlite = new DatabaseSync(file, { timeout: BUSY_TIMEOUT_MS });
  sqlite.exec('pragma journal_mode = wal; pragma synchronous = normal');
  const statements = new Map<string, ReturnType<SqliteDatabase['prepare']>>();
  const database: SqliteDatabase = {
    close: () => sqlite.close(),
    prepare(query) {
      const known = statements.get(query);
      if (known) return known;
      const statement = sqlite.prepare(query);
      const prepared: ReturnType<SqliteDatabase['prepare']> = {
        reader: statement.columns().length > 0,
        all: (parameters) => statement.all(...storable(parameters)),
        run: (parameters) => statement.run(...storable(parameters)),
        iterate: (parameters) => statement.iterate(...storable(parameters)),
      };
      statements.set(query, prepared);
      return prepared;
    },
  };
  class Dialect extends SqliteDialect {
    override createDriver(): Driver {
      return new ImmediateDriver({ database });
    }
  }
  return new Kysely({ dialect: new Dialect({ database }), plugins: [new Traits('sqlite')] });
}
