import type { Agent, Leash } from '../agent.ts';
import type { Model } from '../metered/model.ts';
import { useTool } from '../use-tool.ts';
import { wholeCharacters } from '../whole-characters.ts';
import { callOptions, dialectOf, type Message } from './dialect.ts';
import { type ToolCall, type Turn, takeTurn } from './turn.ts';

type Results = Extract<Message, { role: 'tool' }>['content'];

/** The built-in agent. Only the model or the leash ends its loop. */
export async function loopAgent(model: Model): Promise<Agent> {
  const dialect = await dialectOf(model);
  return {
    name: model.name,
    kind: 'loop',
    async run({ instructions, prompt }, leash) {
      const history: Message[] = [{ role: 'user', content: [{ type: 'text', text: wholeCharacters(prompt) }] }];
      const callIds = new Set<string>();
      for (;;) {
        const outcome = await takeTurn(model, dialect, callOptions(model, instructions, history, leash.tools), leash);
        if ('unfinished' in outcome) return { text: '', unfinished: outcome.unfinished };
        const { text, calls, unfinished } = outcome.reply;
        if (unfinished) return { text, unfinished };
        if (calls.length === 0 || leash.tools.length === 0) return { text };
        history.push(...(await act(outcome.reply, leash, callIds)));
      }
    },
  };
}

/** Runs a turn's tools in order, and gives the two messages that record it. */
async function act(turn: Turn, leash: Leash, callIds: Set<string>): Promise<Message[]> {
  const calls: ToolCall[] = [];
  const results: Results = [];
  for (const [place, call] of turn.calls.entries()) {
    const { text, failed } = await useTool(leash, call.toolName, call.input, place);
    const recorded = wellFormed(call, callIds);
    const { toolCallId, toolName } = recorded;
    calls.push(recorded);
    results.push({
      type: 'tool-result',
      toolCallId,
      toolName,
      output: { type: failed ? 'error-text' : 'text', value: text },
    });
  }
  return [
    { role: 'assistant', content: [...turn.prose, ...calls] },
    { role: 'tool', content: results },
  ];
}

/** A provider refuses a history with a malformed call in it, even one that its own model made. */
function wellFormed(call: ToolCall, callIds: Set<string>): ToolCall {
  const isNew = call.toolCallId && !callIds.has(call.toolCallId);
  const toolCallId = isNew ? call.toolCallId : `drover_${callIds.size}`;
  callIds.add(toolCallId);
  const toolName = call.toolName.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
  return { ...call, toolCallId, toolName, input: typeof call.input === 'object' ? call.input : {} };
}
