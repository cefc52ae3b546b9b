import { expect, test, vi } from 'vitest';
import { boardsOn, MIGRATION } from '../board/fixture.ts';
import { tearDown } from '../verify/run-time/deploy-gates.ts';
import { deploymentIn, environmentFor } from './deployments.ts';

const open = boardsOn('sqlite');
const deploy = { up: 'up', test: 'test', down: 'down' };

test("a row that has lost its lease does not tear down what may by now be another's", async () => {
  const { board, db, add, row } = await open();
  const runGate = vi.fn(async () => ({ exitCode: 0, output: '' }));
  const down = (variables) => tearDown({ project: { runGate }, deploy, variables, environment });
  const means = { board, deploy, migration: MIGRATION, tearDown: (_, variables) => down(variables) };
  const environment = environmentFor(means, await row(await add('/app')), undefined, new AbortController().signal);

  const frozen = environment.deploying('head', async (variables) => {
    await db.deleteFrom('leases').execute();
    await down(variables);
  });
  await expect(frozen).rejects.toThrow('The lease deploy:default was lost.');
  expect(runGate).not.toHaveBeenCalled();

  await environment.deploying('head', (_, tornDown) => tornDown());
  expect(runGate).toHaveBeenCalledOnce();
  expect(await deploymentIn(means)).toBeUndefined();
});
