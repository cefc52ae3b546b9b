import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Options } from '@anthropic-ai/claude-agent-sdk';
import type { z } from 'zod';
import { DroverError, messageOf } from '../../model/errors.ts';
import type { Task, Tool, ToolResult } from '../agent.ts';
import type { Model } from '../metered/model.ts';
import { wholeCharacters } from '../whole-characters.ts';
import type { Gateway } from './gateway.ts';
import { INSTALL, type Sdk } from './sdk.ts';

interface Session {
  model: Model;
  task: Task;
  gateway: Gateway;
  tools: readonly Tool[];
  use(tool: string, input: unknown): Promise<ToolResult>;
  /** Ends the process. */
  signal: AbortSignal;
}

const SERVER = 'drover';
/** The leash keeps the time. */
const DAY_MS = 86_400_000;

/** Runs Claude Code's process in an empty home until it is gone. Gives what went wrong, if it says that anything did. */
export async function runSession(sdk: Sdk, session: Session): Promise<string | undefined> {
  const home = await mkdtemp(join(tmpdir(), 'drover-claude-'));
  let child: ChildProcess | undefined;
  let gone: Promise<unknown> | undefined;
  let stderr = '';
  const kill = (): unknown => child?.kill('SIGKILL');
  session.signal.addEventListener('abort', kill);

  // The SDK's own way to stop waits for the process to agree.
  const spawnClaudeCodeProcess: Options['spawnClaudeCodeProcess'] = ({ command, args, cwd, env }) => {
    session.signal.throwIfAborted();
    const started = spawn(command, args, { cwd, env });
    started.stderr.on('data', (chunk) => {
      stderr = (stderr + chunk).slice(-500);
    });
    gone = new Promise((resolve) => started.once('exit', resolve).once('error', resolve));
    child = started;
    return started;
  };

  try {
    const options = { ...optionsFor(sdk, session, home), spawnClaudeCodeProcess };
    for await (const message of sdk.query({ prompt: wholeCharacters(session.task.prompt), options })) {
      if (message.type !== 'result') continue;
      kill();
      if (message.subtype !== 'success') return message.errors.join(' ') || message.subtype;
      return message.is_error ? message.result : undefined;
    }
    return `It ended with no result. ${stderr}`.trim();
  } catch (error) {
    if (child?.pid || session.signal.aborted) return `${messageOf(error)} ${stderr}`.trim();
    throw new DroverError('agent-missing', `Claude Code could not be started: ${messageOf(error)}`, INSTALL);
  } finally {
    session.signal.removeEventListener('abort', kill);
    kill();
    await gone;
    await rm(home, { recursive: true, force: true, maxRetries: 3 });
  }
}

function optionsFor(sdk: Sdk, { model, task, gateway, tools, use }: Session, home: string): Options {
  const served = tools.map(({ name, description, input }) =>
    // A bare shape would drop invented arguments in silence, and the leash could not object.
    sdk.tool(name, description, input.loose() as unknown as z.ZodRawShape, async (given) => {
      const { text, failed } = await use(name, given);
      return { content: [{ type: 'text', text }], isError: failed };
    }),
  );
  const server = sdk.createSdkMcpServer({ name: SERVER, tools: served, alwaysLoad: true, timeout: DAY_MS });
  return {
    model: model.id,
    systemPrompt: task.instructions,
    // The prompt holds a repository's text, where `@path` would attach a host's file and `/name` run a command.
    verbatimPrompts: true,
    tools: [],
    settingSources: [],
    strictMcpConfig: true,
    mcpServers: tools.length > 0 ? { [SERVER]: server } : {},
    allowedTools: tools.map(({ name }) => `mcp__${SERVER}__${name}`),
    permissionMode: 'dontAsk',
    persistSession: false,
    cwd: home,
    env: {
      HOME: home,
      TMPDIR: home,
      CLAUDE_CONFIG_DIR: join(home, '.claude'),
      // It has no program to run. An empty PATH would mean the system's default.
      PATH: home,
      ANTHROPIC_BASE_URL: gateway.url,
      ANTHROPIC_API_KEY: gateway.token,
      API_TIMEOUT_MS: String(DAY_MS),
      CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(model.maxOutputTokens),
      CLAUDE_CODE_MAX_RETRIES: '0',
      CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
      CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: '1',
      CLAUDE_ENABLE_STREAM_WATCHDOG: '0',
      // The hour-long cache costs more than the tariff reserves.
      FORCE_PROMPT_CACHING_5M: '1',
    },
  };
}
