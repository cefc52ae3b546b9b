import type { ForgeOptions } from '../forge.ts';

export type Query = Record<string, string | number | boolean | undefined>;

export interface Reply<Body> {
  status: number;
  headers: Headers;
  body: Body;
}

/** What a forge allows. A wait of a few seconds is sat out, and a longer one is a `ForgeBusy` with its end. */
export interface Pace {
  writeGapMs?: number;
  writesPerMinute?: number;
  writesPerHour?: number;
  readsPerMinute?: number;
}

export interface RestOptions extends Omit<ForgeOptions, 'env'> {
  /** For messages, such as `GitHub`. */
  name: string;
  /** The variable that holds the credentials, for advice. */
  variable: string;
  baseUrl: string;
  /** They go to the origin of `baseUrl` and nowhere else. */
  headers(): Promise<Record<string, string>>;
  pace?: Pace;
  /** For a forge whose ETags change with the token: the one that it would give this reply under these headers. */
  etagOf?(headers: Headers, text: string): string;
  /** The token is so new that some of the forge's servers may not know it, so a 401 is worth waiting out. */
  justIssued?(): boolean;
}

export interface RequestOptions {
  query?: Query;
  body?: unknown;
  /** The failures that the caller reads itself. Any other is thrown. */
  expect?: readonly number[];
  /** A POST that changes nothing, such as a GraphQL query. It is paced and repeated as a read. */
  reads?: boolean;
}

/**
 * A forge's JSON API. Reads are conditional, and are repeated when they fail. A write is never repeated here, as it may
 * have taken effect. Throttling, server errors and lost connections are `ForgeBusy`. Other failures are a `DroverError`:
 * `forge-unauthorized` (401), `forge-forbidden` (403), `forge-not-found` (404) or `forge-refused`.
 */
export interface Rest {
  get<Body>(path: string, query?: Query): Promise<Body>;
  /** Undefined for a 404. */
  find<Body>(path: string, query?: Query): Promise<Body | undefined>;
  /** Page after page, for as long as the caller reads on. `itemsOf` is for a list that lies inside an object. */
  pages<Item, Body = Item[]>(path: string, query?: Query, itemsOf?: (body: Body) => Item[]): AsyncIterable<Item>;
  /** Every page. */
  all<Item, Body = Item[]>(path: string, query?: Query, itemsOf?: (body: Body) => Item[]): Promise<Item[]>;
  request<Body>(method: string, path: string, options?: RequestOptions): Promise<Reply<Body>>;
  /** The last 2 MB of a text, which may lie behind a redirect to another host. Undefined when it is gone. */
  tail(path: string): Promise<string | undefined>;
}
