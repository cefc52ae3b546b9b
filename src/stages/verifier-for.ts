import type { WantedToolchain } from '../ecosystems/ecosystem.ts';
import type { Migration } from '../migration/definition.ts';
import { gateSettingsOf } from '../migration/gates.ts';
import { cellsOf, type Row } from '../model/row.ts';
import type { Deploy } from '../model/run-time.ts';
import { Verifier } from '../verify/verifier.ts';
import { environmentFor, type Means } from './deployments.ts';
import type { Reaching, Services } from './services.ts';
import { servicesFor } from './services-for.ts';

export function verifierFor(services: Services, row: Row, { board, signal }: Reaching): Verifier {
  const { workspace, ecosystem, migration } = services;
  const [settings, { base }] = [gateSettingsOf(migration), cellsOf(row, 'base')];
  const means = settings.deploy && meansToDeploy(services, settings.deploy, board);
  return new Verifier({
    ...{ workspace, ecosystem, signal, settings, attachments: board, branch: base.branch },
    mirror: workspace.mirror(row.target, signal),
    environment: means && environmentFor(means, { ...row, base }, services.scope, signal),
  });
}

export function meansToDeploy(services: Services, deploy: Deploy, board: Reaching['board']): Means {
  const { signal } = new AbortController();
  return {
    ...{ board: services.board, migration: services.migration.name, deploy },
    async tearDown(row, variables) {
      const { commit } = cellsOf(row, 'base').base;
      await services.workspace.mirror(row.target, signal).fetch(commit);
      const verifier = verifierFor(servicesFor(services.general ?? services, row), row, { board, signal });
      await verifier.tearDown(commit, toolchainBefore(services.migration), {
        deploy,
        variables,
        environment: services.board.tenure,
      });
    },
  };
}

export function toolchainBefore({ node }: Migration): WantedToolchain {
  return { range: node?.from, olderThan: node?.to };
}
