import { messageOf } from '../model/errors.ts';
import { clipLine } from './clip.ts';
import type { Connection } from './mcp/connect.ts';
import { offeredBy } from './mcp/offer.ts';
import { grantOf, type McpServer } from './mcp/server.ts';
import { type McpTool, toolOf } from './mcp/tool.ts';
import { secretsIn } from './secrets.ts';
import { variablesNamedIn } from './variables.ts';

export type { McpServer } from './mcp/server.ts';
export type { McpTool } from './mcp/tool.ts';

interface McpTools {
  tools: McpTool[];
  /** Servers that did not start and tools that were left out, as sentences. */
  notes: string[];
  close(): Promise<void>;
}

/** Each is described in every call to the model, and some providers take no more than 128. */
const MOST_TOOLS = 100;

/** A server that fails costs only its own tools. It throws only when the signal aborts, and then leaves none running. */
export async function openMcpTools(
  servers: Readonly<Record<string, McpServer>>,
  { env, signal }: { env: NodeJS.ProcessEnv; signal?: AbortSignal },
): Promise<McpTools> {
  // Loading the SDK would slow every command that only reads a migration.
  const { connect } = await import('./mcp/connect.ts');
  const { mask } = secretsIn(env, Object.values(servers).flatMap(variablesOf));
  const started = await Promise.all(
    Object.entries(servers).map(async ([name, server]) => {
      const connection: Connection | string = await connect(server, { env, signal }).catch(messageOf);
      return { name, server, connection };
    }),
  );
  const close = async (): Promise<void> => {
    await Promise.all(started.map(({ connection }) => typeof connection !== 'string' && connection.close()));
  };
  if (signal?.aborted) await close();
  signal?.throwIfAborted();

  const tools: McpTool[] = [];
  const notes: string[] = [];
  for (const { name, server, connection } of started) {
    const note = (text: string): void => void notes.push(clipLine(mask(`The MCP server ${name} ${text}`), 600));
    if (typeof connection === 'string') {
      note(`did not start: ${connection}`);
      continue;
    }
    for (const listed of offeredBy(connection.listed, server.tools, MOST_TOOLS - tools.length, note)) {
      tools.push(toolOf(listed, { server: name, connection, mask, signal, taken: tools.map((tool) => tool.name) }));
    }
  }
  return { tools, notes, close };
}

function variablesOf(server: McpServer): readonly string[] {
  if ('url' in server) return variablesNamedIn(server.headers);
  const { names, values } = grantOf(server);
  return [...names, ...variablesNamedIn(values)];
}
