import { hostOf } from '../settings/registries.ts';

/** The address that a package is downloaded from, in any manager's lockfile. Links to funding pages are not. */
const DOWNLOAD = /((?:"resolved":|"version":|\bresolved|\btarball:) *["']?)(https?:\/\/[^\s"',}#]+)/g;
/** Modern Yarn records an address only when it is not where the registry's layout would put it. */
const ARCHIVE = /(__archiveUrl=)([^\s"&]+)/g;
const REGISTRY_LAYOUT = /^(.*?\/)((?:@[^/]+(?:\/|%2f))?[^/]+\/-\/(?:@[^/]+\/)?[^/]+\.tgz)$/i;

function addressesIn(lock = ''): string[] {
  const addresses: string[] = [];
  mapAddresses(lock, (address) => {
    addresses.push(address);
    return address;
  });
  return addresses;
}

export function hostsIn(lock: string | undefined): string[] {
  return [...new Set(addressesIn(lock).map(hostOf))];
}

/** Sends downloads from any of `hosts` to the mirror instead. */
export function pointAt(mirror: string, hosts: ReadonlySet<string>, lock: string): string {
  return mapAddresses(lock, (address) =>
    hosts.has(hostOf(address)) ? address.replace(/^https?:\/\/[^/]+\//, () => mirror) : address,
  );
}

/**
 * Gives a refreshed lockfile the addresses of the original: a package that stayed gets its own back, and a new one
 * from the main registry gets the host of most packages.
 */
export function restoreAddresses(
  original: string,
  refreshed: string,
  isFromMainRegistry: (path: string) => boolean,
): string {
  const before = addressesIn(original);
  const known = new Set(before);
  const parts = before.flatMap((address) => partsOf(address) ?? []);
  const baseByPath = new Map(parts.map(({ base, path }) => [path, base]));
  const packageOf = (path: string): string => path.replace(/\/-\/.*/, '');
  const baseByPackage = new Map(parts.map(({ base, path }) => [packageOf(path), base]));
  const usual = commonest(parts.filter(({ path }) => isFromMainRegistry(path)).map(({ base }) => base));
  return mapAddresses(refreshed, (address) => {
    const { path } = partsOf(address) ?? {};
    if (!path || known.has(address)) return address;
    const base = baseByPath.get(path) ?? baseByPackage.get(packageOf(path)) ?? (isFromMainRegistry(path) && usual);
    return base ? base + path : address;
  });
}

/** For a lockfile that records no addresses: removes those of registry packages that the manager added. */
export function dropNewAddresses(original: string, refreshed: string): string {
  const known = new Set(hostsIn(original));
  const isNew = (address: string): boolean => !known.has(hostOf(address)) && partsOf(address) !== undefined;
  return refreshed
    .replace(/^[ \t]*"resolved": "(https?:[^"]+)",\r?\n/gm, (line, address: string) => (isNew(address) ? '' : line))
    .replace(/, tarball: (https?:[^\s,}]+)/g, (field, address: string) => (isNew(address) ? '' : field))
    .replace(/::__archiveUrl=([^\s"&]+)(?=")/g, (field, address: string) => (isNew(decode(address)) ? '' : field));
}

function mapAddresses(lock: string, change: (address: string) => string): string {
  return lock
    .replace(DOWNLOAD, (_, field: string, address: string) => field + change(address))
    .replace(ARCHIVE, (whole, field: string, encoded: string) => {
      const changed = change(decode(encoded));
      return changed === decode(encoded) ? whole : field + encodeURIComponent(changed);
    });
}

const decode = (encoded: string): string => new URLSearchParams(`url=${encoded}`).get('url') ?? encoded;

function partsOf(address: string): { base: string; path: string } | undefined {
  const [, base, path] = REGISTRY_LAYOUT.exec(address) ?? [];
  return base && path ? { base, path } : undefined;
}

function commonest(values: readonly string[]): string | undefined {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}
