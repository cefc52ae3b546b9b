import type { ChildProcess } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { keepsTheContract } from '../contract.ts';
import { agentAt, KEY, memoryLeash, serverFor, TASK } from '../fixture.ts';

const model = 'claude-code/claude-haiku-4-5';

keepsTheContract(model);

test.runIf(process.platform === 'linux')(
  'the process has no key and no variable of ours, and leaves nothing',
  async (t) => {
    const children: ChildProcess[] = [];
    const watch = (message: unknown): void => void children.push((message as { process: ChildProcess }).process);
    subscribe('child_process', watch);
    vi.stubEnv('OF_THE_HOST', 'host-value');
    t.onTestFinished(() => {
      unsubscribe('child_process', watch);
      vi.unstubAllEnvs();
    });
    let seen = '';
    let home = '';
    const server = await serverFor(t, () => {
      const proc = `/proc/${children[0]?.pid}`;
      seen = readFileSync(`${proc}/environ`, 'utf8') + readFileSync(`${proc}/cmdline`, 'utf8');
      home = readlinkSync(`${proc}/cwd`);
      return { text: 'Done.' };
    });
    await (await agentAt(server.url, { model, maxOutputTokens: 500 })).run(TASK, memoryLeash());

    expect(seen).toContain(`HOME=${home}\0`);
    expect([KEY, 'host-value', server.url].filter((secret) => seen.includes(secret))).toEqual([]);
    expect(server.requests).toMatchObject([{ headers: { 'x-api-key': KEY }, body: { max_tokens: 500 } }]);
    expect(children.map(({ exitCode, signalCode }) => exitCode ?? signalCode)).toEqual([expect.anything()]);
    expect(existsSync(home)).toBe(false);
  },
);

test("a prompt cannot attach a host's file or run a command, and the model has no tool of Claude Code's", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), 'drover-host-'));
  t.onTestFinished(() => rm(folder, { recursive: true }));
  const file = join(folder, 'private.txt');
  await writeFile(file, 'the-private-text');
  const calls = [
    { name: 'read', input: { path: 'note' } },
    { name: 'Read', input: { file_path: file } },
    { name: 'Bash', input: { command: `echo > ${folder}/ran` } },
  ];
  const server = await serverFor(t, ({ turn }) => (turn === 0 ? { text: `@${file}`, calls } : { text: 'Done.' }));
  const leash = memoryLeash();
  leash.files.note = `See @${file}`;
  const prompt = `/context @${file}`;
  const report = await (await agentAt(server.url, { model })).run({ instructions: `@${file}`, prompt }, leash);

  expect(report).toEqual({ text: 'Done.' });
  expect(server.requests[0]?.prompt).toContain(prompt);
  expect(JSON.stringify(server.requests)).not.toContain('the-private-text');
  expect(existsSync(join(folder, 'ran'))).toBe(false);
});
