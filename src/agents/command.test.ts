import { expect, test, vi } from 'vitest';
import type { CommandResult } from '../model/command.ts';
import { commandAgent } from './command.ts';
import { memoryLeash, TASK } from './fixture.ts';
import { openAgents } from './index.ts';

const ending = (result: Partial<CommandResult>) =>
  vi.fn(async () => ({ exitCode: 0, output: '', durationMs: 1, ...result }));
const aider = commandAgent({ command: 'aider --yes', usdPerRun: 2 }, () => {});

test('the command gets the task and its grants, and its output is the report', async () => {
  const grants = { network: true, env: ['AIDER_KEY'], mounts: ['/opt/aider'] };
  const leash = memoryLeash({ shell: ending({ output: 'Done.' }) });
  const agent = commandAgent({ command: 'aider --yes', usdPerRun: 0.25, ...grants }, () => {});
  expect(await agent.run(TASK, leash)).toEqual({ text: 'Done.' });
  const input = `${TASK.instructions}\n\n${TASK.prompt}`;
  expect(leash.shell).toHaveBeenCalledWith('aider --yes', { input, patient: true, ...grants });
  const charge = { usd: 0.25, assumed: false };
  expect(leash.ledger).toMatchObject([{ model: 'command:aider', most: charge, settled: [{ charge, reply: 'Done.' }] }]);
});

test.for([
  { isolated: true, network: false, usd: 0 },
  { isolated: true, network: true, usd: 1 },
  { isolated: false, network: false, usd: 1 },
])('with no price, a run is free only where it can reach no network: %j', async ({ isolated, network, usd }) => {
  const warn = vi.fn();
  const [agent] = await openAgents([{ command: 'aider', network }], { env: {}, dir: '.', warn });
  const leash = memoryLeash({ isolated, shell: ending({}) });
  await agent?.run(TASK, leash);
  await agent?.run(TASK, leash);
  expect(leash.ledger[0]?.settled).toMatchObject([{ charge: { usd, assumed: usd > 0 } }]);
  expect(warn).toHaveBeenCalledTimes(usd);
});

test('a failure or a limit is unfinished, and long output keeps its end', async () => {
  const failed = await aider.run(
    TASK,
    memoryLeash({ shell: ending({ exitCode: 127, output: `${'x'.repeat(1e5)}end` }) }),
  );
  expect(failed.unfinished).toContain('status 127');
  expect(failed.text).toBe(`${'x'.repeat(65_533)}end`);
  const limited = await aider.run(TASK, memoryLeash({ shell: ending({ exitCode: 137, endedBy: 'memory' }) }));
  expect(limited.unfinished).toContain('memory');
});

test.for([
  ['sh: 1: aider: not found\n', null],
  ['bash: line 1: aider: command not found\n', null],
  ['Edited index.js\nsh: 1: prettier: not found\n', { usd: 2 }],
] as const)('%j is a missing agent', async ([output, charge]) => {
  const leash = memoryLeash({ shell: ending({ exitCode: 127, output }) });
  const missing = { code: 'agent-missing', next: expect.stringContaining('mounts') };
  await expect(aider.run(TASK, leash)).rejects.toMatchObject(missing);
  expect(leash.ledger[0]?.settled).toMatchObject([{ charge }]);
});

test('nothing runs without a reservation, and a run that is stopped is paid for', async () => {
  const capped = new Error('Capped');
  const broke = memoryLeash({ reserve: () => Promise.reject(capped), shell: ending({}) });
  await expect(aider.run(TASK, broke)).rejects.toBe(capped);
  expect(broke.shell).not.toHaveBeenCalled();

  const throwing = memoryLeash({ shell: () => Promise.reject(capped) });
  const aborting = memoryLeash({
    shell: () => {
      aborting.abort(capped);
      return ending({ exitCode: 137 })();
    },
  });
  for (const leash of [throwing, aborting]) {
    await expect(aider.run(TASK, leash)).rejects.toBe(capped);
    expect(leash.ledger[0]?.settled).toMatchObject([{ charge: { usd: 2 } }]);
  }
});

test.for([
  ['/opt/bin/aider --key secret', 'aider'],
  ['KEY=secret OTHER="a secret" env THIRD=\'a secret\' aider', 'aider'],
  ['KEY=$(echo secret) "/opt/my tools/fix.sh";true', 'fix.sh'],
  ['KEY=`echo secret` aider', 'shell'],
  ['KEY="$(echo " secret ")" aider', 'shell'],
  ['KEY=${KEY:- secret } aider', 'shell'],
  ['"my agent" secret', 'shell'],
])('%s is named %s', ([command = '', program]) => {
  expect(commandAgent({ command }, () => {}).name).toBe(`command:${program}`);
});
