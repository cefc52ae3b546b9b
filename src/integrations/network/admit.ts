import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { BlockList, isIP, type LookupFunction } from 'node:net';
import { networkInterfaces } from 'node:os';
import { DroverError } from '../../model/errors.ts';
import { familyOf, type HostList, withoutBrackets } from './host-list.ts';

/** Gives the only addresses to connect to, so that a second answer from DNS counts for nothing, or throws `host-refused`. */
export type Admit = (host: string, port: number) => Promise<LookupAddress[]>;

export type Resolve = (name: string) => Promise<LookupAddress[]>;

export const resolveName: Resolve = (name) => lookup(withoutBrackets(name), { all: true });

function rangesOf(...ranges: string[]): BlockList {
  const list = new BlockList();
  for (const [address = '', bits] of ranges.map((range) => range.split('/')))
    list.addSubnet(address, Number(bits), familyOf(address));
  return list;
}

const LOOPBACK = rangesOf('127.0.0.0/8', '::1/128');
/** `BlockList` reads an IPv4-mapped address as its IPv4 one. The other ways to wrap one are all counted as internal. */
const INTERNAL = rangesOf(
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '169.254.0.0/16', '172.16.0.0/12', '192.0.0.0/24'],
  ...['192.168.0.0/16', '198.18.0.0/15', '224.0.0.0/3'],
  // Azure's platform services, which look public.
  '168.63.129.16/32',
  ...['::/96', '64:ff9b::/96', '64:ff9b:1::/48', '2001::/32', '2002::/16', 'fc00::/7', 'fe80::/9', 'ff00::/8'],
);

export const isInternal = (address: string): boolean => INTERNAL.check(address, familyOf(address));

/** Whether it is one of this machine's, where Drover's own server may listen even though the address is public. */
export function isOwn(address: string): boolean {
  const own = rangesOf('127.0.0.0/8', '0.0.0.0/8', '::/127');
  for (const each of Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []))
    own.addAddress(each.address, familyOf(each.address));
  return own.check(address, familyOf(address));
}

function refusal(list: HostList, host: string, port: number): DroverError {
  return new DroverError('host-refused', `${host}:${port} is not in ${list.variable}.`);
}

/** Hosts on the list. A name must lead to public addresses, or to ones that the list covers too. */
export function listedHosts(list: HostList, resolve: Resolve = resolveName): Admit {
  return async (host, port) => {
    if (!list.names(host, port)) throw refusal(list, host, port);
    const addresses = await resolve(host);
    const isMeant = (address: string): boolean =>
      isIP(withoutBrackets(host)) > 0 ||
      (host.toLowerCase() === 'localhost' && LOOPBACK.check(address, familyOf(address)));
    const stray = addresses.find(
      ({ address }) => isInternal(address) && !isMeant(address) && !list.covers(address, port),
    );
    if (!stray) return addresses;
    const message = `${host} leads to the internal address ${stray.address}, which ${list.variable} does not cover.`;
    throw new DroverError('host-refused', message, 'If that is right, add its range, such as 10.0.0.0/8.');
  };
}

/** For `connect`, in place of DNS. */
export function lookupOf(addresses: readonly LookupAddress[]): LookupFunction {
  const [{ address, family } = { address: '', family: 4 }] = addresses;
  // Later, as DNS would: a connection that fails at once would otherwise do so before anyone listens for its error.
  return (_name, { all }, answer) =>
    void setImmediate(() => (all ? answer(null, [...addresses]) : answer(null, address, family)));
}
