import { createHash, randomBytes } from 'node:crypto';
import type { Selectable } from 'kysely';
import { DroverError } from '../model/errors.ts';
import type { ROLES } from '../model/roles.ts';
import { isDead, thisProcess } from './holder.ts';
import { type Database, now, type Tables } from './tables.ts';

/** Whom a token stands for. */
export interface Bearer {
  name: string;
  role: (typeof ROLES)[number];
  /** The owners, such as teams, whose rows are theirs. */
  owners: string[];
}

interface Token extends Bearer {
  createdAt: string;
  expiresAt: string | null;
  /** It is that of a running server's sign-in link. */
  link: boolean;
}

const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.@+-]{0,63}$/u;
const DAY_MS = 24 * 3600_000;
const LINK_DAYS = 7;

/** A secret is 256 random bits, so a slow hash would add nothing. */
export const hashOfSecret = (secret: string): string => createHash('sha256').update(secret).digest('hex');

/** Who may use the API. The board keeps only hashes, so a copy of it signs nobody in. */
export class Tokens {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Gives the secret, which can never be read again. */
  async create(bearer: Bearer, days?: number): Promise<string> {
    const { name } = bearer;
    if (!NAME.test(name)) {
      throw new DroverError('usage', `"${name}" is no token name: use up to 64 letters, digits and _ . @ + -`);
    }
    if ((await this.list()).some((token) => token.name === name && !token.link)) {
      throw new DroverError('refused', `${name} has a token.`, `To replace it, first: drover token revoke ${name}`);
    }
    return this.#insert(bearer, days, null);
  }

  /** An operator's token that lasts as long as this process, and a week at most. */
  async createLink(name: string): Promise<string> {
    const lapsed = (await this.#all()).filter((record) => record.server && !isValid(record));
    for (const { hash } of lapsed) await this.#db.deleteFrom('tokens').where('hash', '=', hash).execute();
    return this.#insert({ name, role: 'operator', owners: [] }, LINK_DAYS, thisProcess());
  }

  async revokeOwnLinks(): Promise<void> {
    await this.#db.deleteFrom('tokens').where('server', '=', thisProcess()).execute();
  }

  async revoke(name: string): Promise<void> {
    const { numDeletedRows } = await this.#db.deleteFrom('tokens').where('name', '=', name).executeTakeFirstOrThrow();
    if (numDeletedRows > 0) return;
    throw new DroverError('unknown-token', `No token is named ${name}.`, 'List them with: drover token list');
  }

  async list(): Promise<Token[]> {
    return (await this.#all()).filter(isValid).map(tokenOf);
  }

  async find(secret: string): Promise<Token | undefined> {
    const query = this.#db.selectFrom('tokens').selectAll().where('hash', '=', hashOfSecret(secret));
    const record = await query.executeTakeFirst();
    return record && isValid(record) ? tokenOf(record) : undefined;
  }

  #all(): Promise<StoredToken[]> {
    return this.#db.selectFrom('tokens').selectAll().orderBy('name').orderBy('created_at').execute();
  }

  async #insert({ name, role, owners }: Bearer, days: number | undefined, server: string | null): Promise<string> {
    const secret = `drover_${randomBytes(32).toString('base64url')}`;
    const expires_at = days ? new Date(Date.now() + days * DAY_MS).toISOString() : null;
    const record = { name, role, server, expires_at, owners: JSON.stringify(owners), created_at: now() };
    await this.#db
      .insertInto('tokens')
      .values({ ...record, hash: hashOfSecret(secret) })
      .execute();
    return secret;
  }
}

type StoredToken = Selectable<Tables['tokens']>;

function isValid({ expires_at, server }: StoredToken): boolean {
  return (expires_at === null || expires_at > now()) && !(server && isDead(server));
}

function tokenOf({ name, role, owners, created_at, expires_at, server }: StoredToken): Token {
  return {
    name,
    role,
    owners: JSON.parse(owners),
    createdAt: created_at,
    expiresAt: expires_at,
    link: server !== null,
  };
}
