import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { isWithin } from '../../model/paths.ts';
import { memoise } from '../../workspace/toolchains/memoise.ts';
import type { Adapter, AdapterOptions } from '../part.ts';
import { openGradle } from './gradle/index.ts';
import { install } from './install.ts';
import { openMaven } from './maven/index.ts';
import { sourcesIn } from './observe/sources.ts';
import { httpClient } from './registry/client.ts';
import { type Gateway, openGateway } from './registry/gateway.ts';
import { guardOf } from './registry/guard.ts';
import { openRegistry } from './registry/index.ts';
import { readSettings, type Settings } from './registry/settings.ts';
import { openStore, type Store } from './registry/store.ts';
import { rootsOf, usesMaven } from './roots.ts';
import { runGate } from './run-gate.ts';
import type { Session } from './session.ts';
import { installedTools } from './toolchain/tools.ts';
import { updatesOf } from './updates.ts';

interface Downloads {
  settings: Settings;
  store: Store;
  gateway: Gateway;
}

/** Maven and Gradle builds, in any language of the JVM. */
export function javaAdapter(options: AdapterOptions): Adapter {
  const remembered = memoise<Downloads>();
  return {
    roots: rootsOf,
    async open(place) {
      const { checkout, site, dir, shared, scope } = place;
      const { settings, store, gateway } = await remembered('', () => openDownloads(options));
      const home = `java-${createHash('sha256').update(dir).digest('hex').slice(0, 8)}`;
      const mirror = gateway.address(join(shared ?? site.scratch, home));
      const build = await (usesMaven(checkout, dir) ? openMaven : openGradle)({
        options,
        checkout,
        site,
        dir,
        home,
        mirror,
        scope,
      });
      const guard = options.fence && guardOf(store, options.fence, settings, build.builtIn);
      const registry = openRegistry(store, settings, (await build.read()).repositories, build.central, guard);
      const session: Session = { options, place, home, build, registry, gateway, mirror };
      const isGated = (path: string): boolean => build.modules?.some((module) => isWithin(module, path)) ?? true;
      return {
        tools: build.tools,
        shell: build.shell,
        install: async ({ grant }) => session.trial ?? install(session, grant),
        gates: async () =>
          (['build', 'test'] as const).map((kind) => {
            const command = build.commands[kind];
            return { name: kind, kind, dir, command, script: command };
          }),
        runGate: (gate, gateOptions) => runGate(session, gate, gateOptions),
        ownSource: async () =>
          (await sourcesIn(checkout, dir)).flatMap(({ path, size, own }) =>
            own && isGated(path) ? { path, size } : [],
          ),
        updates: updatesOf(session),
      };
    },
  };
}

async function openDownloads({ env, cacheDir }: AdapterOptions): Promise<Downloads> {
  const [maven] = await installedTools('maven', env);
  const settings = await readSettings(env, maven?.home);
  const store = openStore(join(cacheDir, 'maven-files'), await httpClient(env, settings.proxy));
  return { settings, store, gateway: await openGateway() };
}
