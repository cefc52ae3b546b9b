import { setTimeout as sleep } from 'node:timers/promises';
import type { Board } from '../board/board.ts';
import { discover } from '../forges/discover.ts';
import { ForgeBusy, type ForgeOptions } from '../forges/forge.ts';
import { type Home, Hosts } from '../forges/hosts.ts';
import type { Search } from '../forges/search.ts';
import { DroverError } from '../model/errors.ts';
import { cacheDir } from './settings.ts';

/** Which of a migration's targets are on a forge. */
const HOSTED = 'drover:hosted';
const SEARCH_TRIES = 8;
const MAX_SEARCH_WAIT_MS = 65 * 60_000;

export const openHosts = (signal?: AbortSignal, shared?: Pick<ForgeOptions, 'commons' | 'beforeWrite'>): Hosts =>
  new Hosts({ env: process.env, cacheDir: cacheDir(), signal, ...shared });

export type Homes = Record<string, Home>;

/**
 * Finds each target's forge. `remember` has later runs refuse to go on without it.
 * What an earlier call has `seen` spares each row that joins a run a read of the whole record.
 */
export async function placeTargets(
  hosts: Hosts,
  board: Board,
  migration: string,
  targets: readonly { target: string }[],
  seen: Homes = {},
): Promise<{ seen: Homes; remember(): Promise<void> }> {
  const known = async (): Promise<Homes> => ((await board.record(migration, HOSTED)) ?? {}) as Homes;
  const earlier = targets.every(({ target }) => seen[target]) ? seen : await known();
  const added: Record<string, Home> = {};
  for (const { target } of targets) {
    const home = await hosts.place(target, earlier[target]);
    if (home && !earlier[target]) added[target] = home;
  }
  return {
    seen: earlier,
    async remember() {
      if (Object.keys(added).length > 0) await board.setRecord(migration, HOSTED, { ...(await known()), ...added });
    },
  };
}

/** The clone URLs of what a target such as `github:acme/*` stands for. No row exists yet, so it waits here. */
export async function searchForge(
  hosts: Hosts,
  given: string,
  search: Search,
  note: (text: string) => void,
): Promise<{ found: string[]; archived: string[] }> {
  const { directory } = await hosts.forge(search.kind, `${given} names a forge`);
  for (let tried = 1; ; tried++) {
    try {
      const archived: string[] = [];
      const found = await discover(directory, search, ({ url }) => archived.push(url));
      return { archived, found: found.map(({ url }) => url) };
    } catch (error) {
      if (!(error instanceof ForgeBusy)) throw error;
      const waitMs = error.until ? error.until.getTime() - Date.now() : 100 * 2 ** tried;
      if (tried === SEARCH_TRIES || waitMs > MAX_SEARCH_WAIT_MS) {
        throw new DroverError('forge-unavailable', `${given} cannot be listed. ${error.message}`, 'Try again later.');
      }
      if (error.until) note(`${error.message} Waiting until ${error.until.toISOString()}.`);
      await sleep(Math.max(waitMs, 0));
    }
  }
}
