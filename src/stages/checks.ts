import { done } from '../model/outcome.ts';
import { defineStage, type Stage } from '../model/stage.ts';
import { checkOnForge } from './ci/check-on-forge.ts';
import { runOwnGates } from './ci/own-gates.ts';
import type { Services } from './services.ts';
import { servicesFor } from './services-for.ts';

/** Wants green twice on one commit. With no forge, the first was `migrate`'s own, and the gates are the CI. */
export function checksStage(all: Services): Stage {
  return defineStage({
    name: 'checks',
    picks: { status: 'open' },
    writes: ['status', 'checks', 'risk', 'pr'],
    async run(row, context) {
      const services = servicesFor(all, row);
      const hosted = services.hosts.of(row.target);
      if (hosted) return checkOnForge(services, hosted, row, context);
      const checks = await runOwnGates(services, row, context);
      if (checks.state === 'red') return done({ status: 'baselined', checks });
      // The second run may have shown flakiness, so the row is scored again.
      return done({ status: 'green', checks, risk: null });
    },
  });
}
