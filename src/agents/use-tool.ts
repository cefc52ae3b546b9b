import type { Leash, ToolResult } from './agent.ts';
import { wholeCharacters } from './whole-characters.ts';

/** Calls to a model are budgeted and calls to tools are not, so one reply must not start hundreds. */
const CALLS_PER_TURN = 16;

/** Runs the call at this place in a reply. The text is never empty, which providers refuse. */
export async function useTool(leash: Leash, name: string, input: unknown, place: number): Promise<ToolResult> {
  leash.signal.throwIfAborted();
  if (place >= CALLS_PER_TURN) {
    return { text: `Not run: a turn may call at most ${CALLS_PER_TURN} tools.`, failed: true };
  }
  const { text, failed } = await leash.use(name, input);
  return { text: text.trim() ? wholeCharacters(text) : '(no output)', failed };
}
