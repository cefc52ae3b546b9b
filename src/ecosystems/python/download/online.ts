import { mkdir, realpath, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { CommandResult, Grant } from '../../../model/command.ts';
import type { RunOptions } from '../../../workspace/site.ts';
import { granted, transport, withoutLogin } from '../../environment.ts';
import { withPrivateFolder } from '../../private-folder.ts';
import type { Project } from '../manifests/project.ts';
import type { Session } from '../session.ts';
import { loginAt, netrcOf, withoutSecrets } from './logins.ts';
import { PIP_QUIET } from './pip-command.ts';
import { reachOf } from './reach.ts';
import { type Route, routeOf } from './route.ts';

interface Access {
  /** No code of a repository or a package will run, so the user's logins and the common cache may be used. */
  trusted: boolean;
  project?: Project;
  grant?: Grant;
}

/** A way to the network, for one piece of work. */
export interface Line {
  trusted: boolean;
  /** Its home, and where commands start. No earlier script has seen it. */
  folder: string;
  cache: string;
  route: Route;
  run(argv: readonly [string, ...string[]], options?: RunOptions): Promise<CommandResult>;
}

export function online<T>(session: Session, access: Access, work: (line: Line) => Promise<T>): Promise<T> {
  const { options, site, python, settings } = session;
  const { trusted, project, grant } = access;
  return withPrivateFolder(options.cacheDir, async (made) => {
    const folder = await realpath(made);
    const variables = trusted ? {} : granted(options.env, grant);
    const route = await routeOf(session, project, { trusted, variables });
    const cache = join(trusted ? options.cacheDir : (session.shared ?? site.scratch), 'python-downloads');
    // A script may have left a link in the other folders, so only the sandbox makes anything there.
    const mounted = trusted ? [cache] : session.shared ? [session.shared] : [];
    await Promise.all([...mounted, join(folder, 'tmp')].map((path) => mkdir(path, { recursive: true })));
    if (route.logins.length > 0) await writeFile(join(folder, '.netrc'), netrcOf(route.logins), { mode: 0o600 });

    const wire = transport(options.env, { logins: trusted });
    const {
      cert = '',
      proxy = '',
      retries = '',
      timeout = settings.options['default-timeout'] ?? '',
    } = settings.options;
    const clientCert = (trusted && settings.options['client-cert']) || '';
    const given = {
      ...{ PIP_CERT: cert, PIP_CLIENT_CERT: clientCert, PIP_PROXY: trusted ? proxy : withoutLogin(proxy) },
      ...{ PIP_RETRIES: retries, PIP_TIMEOUT: timeout, PIP_CACHE_DIR: join(cache, 'pip'), ...pipSources(route) },
      ...{ SSL_CERT_FILE: cert, REQUESTS_CA_BUNDLE: cert || (wire.env.SSL_CERT_FILE ?? '') },
    };
    const env = {
      ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== '')),
      ...{
        ...PIP_QUIET,
        ...wire.env,
        ...variables,
        HOME: folder,
        TMPDIR: join(folder, 'tmp'),
        GIT_TERMINAL_PROMPT: '0',
      },
    };
    const secrets = [
      ...[...settings.logins, ...[proxy, ...Object.values(wire.env)].flatMap((address) => loginAt(address))],
      ...Object.values(variables).map((password) => ({ host: '', user: '', password })),
    ];
    const readOnly = [...python.readOnly, ...wire.readOnly, ...route.readOnly, cert, clientCert].filter(Boolean);
    const reach = reachOf(session, project, trusted);
    const run: Line['run'] = async (argv, more = {}) => {
      const result = await site.run(argv, {
        ...{ cwd: folder, network: true, reach, ...more, env: { ...env, ...more.env } },
        // A slow index is no hang.
        limits: { idleMs: site.limits.timeoutMs },
        readOnly: [...readOnly, ...(more.readOnly ?? [])],
        writable: [folder, ...mounted, ...(more.writable ?? [])],
      });
      return { ...result, output: withoutSecrets(result.output, secrets) };
    };
    return work({ trusted, folder, cache, route, run });
  });
}

function pipSources({ indexes, links, insecureHosts, noIndex }: Route): Record<string, string> {
  const usual = indexes.filter(({ explicit }) => !explicit);
  const primary = usual.find((index) => index.primary);
  return {
    PIP_INDEX_URL: primary?.url ?? '',
    PIP_EXTRA_INDEX_URL: usual.flatMap((index) => (index === primary ? [] : [index.url])).join(' '),
    PIP_FIND_LINKS: links.join(' '),
    PIP_TRUSTED_HOST: insecureHosts.join(' '),
    PIP_NO_INDEX: noIndex ? '1' : '',
  };
}
