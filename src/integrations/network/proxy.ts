import type { lookup } from 'node:dns';
import { Agent } from 'node:http';
import { RequestError, Server } from 'proxy-chain';
import { getProxyForUrl } from 'proxy-from-env';
import { codeOf, DroverError, messageOf } from '../../model/errors.ts';
import { type Admit, lookupOf } from './admit.ts';

/** An HTTP proxy on loopback. Each request, and so each redirect, is admitted on its own. */
interface Proxy {
  url: string;
  port: number;
  /** Why requests were turned away, as few clients show a proxy's words. */
  refusals: Set<string>;
  close(): Promise<void>;
}

const MAX_REFUSALS = 20;

export async function openProxy(admit: Admit): Promise<Proxy> {
  const refusals = new Set<string>();
  // Its own, as the global one would hand out a connection that was made under other rules.
  const httpAgent = new Agent({ keepAlive: true });
  const server = new Server({
    host: '127.0.0.1',
    port: 0,
    async prepareRequestFunction({ hostname, port, isHttp }) {
      const upstreamProxyUrl = getProxyForUrl(`${isHttp ? 'http' : 'https'}://${hostname}:${port}`) || undefined;
      try {
        const addresses = await admit(hostname, port);
        return upstreamProxyUrl ? { upstreamProxyUrl } : { httpAgent, dnsLookup: lookupOf(addresses) as typeof lookup };
      } catch (error) {
        const isRefused = error instanceof DroverError;
        // Behind the operator's own proxy, outside names often do not resolve. Where they lead is then for it to check.
        if (upstreamProxyUrl && !isRefused) return { upstreamProxyUrl };
        const why = isRefused ? error.message : `${hostname} cannot be found (${codeOf(error) ?? messageOf(error)}).`;
        if (refusals.size < MAX_REFUSALS) refusals.add(why);
        throw new RequestError(why, isRefused ? 403 : 502);
      }
    },
  });
  await server.listen();
  const close = (): Promise<void> => server.close(true).finally(() => httpAgent.destroy());
  return { url: `http://127.0.0.1:${server.port}`, port: server.port, refusals, close };
}
