import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Board } from '../board/board.ts';
import { DroverError } from '../model/errors.ts';
import type { Cells, Row } from '../model/row.ts';
import type { Deploy } from '../model/run-time.ts';
import type { DeployVariables, Environment } from '../verify/run-time/deploy-gates.ts';

/** Recorded before anything is deployed, and cleared once it is torn down. */
interface Deployment {
  id: string;
  row: number;
  lease: string;
  base: Cells['base'];
  variables: DeployVariables;
}

export interface Means {
  board: Pick<Board, 'row' | 'withLease' | 'migrations' | 'records' | 'tenure'>;
  deploy: Deploy;
  migration: string;
  /** On the row's base commit, which any machine can fetch and no change has broken. No signal ends it. */
  tearDown(row: Row, variables: DeployVariables): Promise<void>;
}

const RECORD = 'drover:deployment';
const LEASE_POLL_MS = 250;

export const leaseOf = ({ lease = 'default' }: Deploy): string => `deploy:${lease}`;

export const deploymentIn = async ({
  board,
  migration,
}: Pick<Means, 'board' | 'migration'>): Promise<Deployment | undefined> =>
  ((await board.records(migration).record(RECORD)) ?? undefined) as Deployment | undefined;

export function environmentFor(
  means: Means,
  row: Row & Pick<Cells, 'base'>,
  scope: readonly string[] = ['.'],
  signal: AbortSignal,
): Environment {
  const { board, deploy, migration } = means;
  const [records, lease] = [board.records(migration), leaseOf(deploy)];
  return {
    vouch: board.tenure.vouch,
    async deploying(commit, use) {
      const variables = {
        ...{ DROVER_ROW: String(row.id), DROVER_TARGET: row.target, DROVER_COMMIT: commit },
        DROVER_SCOPE: scope.join('\n'),
      };
      async function held(): Promise<{ result: Awaited<ReturnType<typeof use>> }> {
        await finishTeardown(means);
        await refuseIfTaken(means);
        const id = randomUUID();
        // A process that was frozen has lost its lease, and what is up by now is another's.
        const isOwn = async (): Promise<boolean> => (await deploymentIn(means))?.id === id;
        const tornDown = async (): Promise<void> => ((await isOwn()) ? records.setRecord(RECORD, null) : undefined);
        await records.setRecord(RECORD, { id, row: row.id, lease, base: row.base, variables } satisfies Deployment);
        try {
          return { result: await use(variables, tornDown) };
        } finally {
          if (await isOwn()) await finishTeardown(means);
        }
      }
      // The row waits in place, as giving way would throw away the run of all its other gates.
      for (;;) {
        const outcome = await board.withLease(lease, held);
        if (outcome) return outcome.result;
        await sleep(LEASE_POLL_MS, undefined, { signal });
      }
    },
  };
}

/** Call it under the lease. */
export async function finishTeardown({ board, migration, tearDown }: Means): Promise<void> {
  const left = await deploymentIn({ board, migration });
  if (!left) return;
  await tearDown({ ...(await board.row(left.row)).row, base: left.base }, left.variables);
  await board.records(migration).setRecord(RECORD, null);
}

/** Only the migration that made a deployment has the command that tears it down. */
async function refuseIfTaken({ board, deploy }: Means): Promise<void> {
  for (const migration of await board.migrations()) {
    if ((await deploymentIn({ board, migration }))?.lease !== leaseOf(deploy)) continue;
    const message = `A deployment of ${migration} was never torn down, and has this lease.`;
    throw new DroverError('teardown-failed', message, 'Run that migration again.');
  }
}
