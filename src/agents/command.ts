import { basename } from 'node:path';
import type { CommandResult } from '../model/command.ts';
import { DroverError, messageOf } from '../model/errors.ts';
import type { Charge } from '../model/spend.ts';
import type { Agent, Leash } from './agent.ts';
import type { CommandSpec } from './spec.ts';

const ASSUMED_USD = 1;
const KEPT_BYTES = 64 * 1024;
const NOT_FOUND = /^.*: (?:(?:command )?not found|No such file or directory|Permission denied|cannot execute.*)$/m;
const WORD = /\s*((?:"(?:\\.|[^"\\`(])*"|'[^']*'|\\.|\$\([^()"'\\]*\)|[^\s"'`\\;&|<>(){}])+)(?=[\s;&|<>]|$)/gy;

/** Any other agent's program, in the sandbox. It reads its task on standard input. */
export function commandAgent(spec: CommandSpec, warn: (text: string) => void): Agent {
  const { command, network, env, mounts, usdPerRun } = spec;
  const program = programOf(command);
  const name = `command:${program}`;

  function chargeUnder(leash: Leash): Charge {
    const known = usdPerRun ?? (leash.isolated && !network ? 0 : undefined);
    if (known === undefined) {
      warn(`${name} can reach a network, so each run counts as $${ASSUMED_USD}. Give the agent's \`usdPerRun\`.`);
    }
    return {
      usd: known ?? ASSUMED_USD,
      assumed: known === undefined,
      inputTokens: 0,
      cachedTokens: 0,
      outputTokens: 0,
    };
  }

  return {
    name,
    kind: 'command',
    async run({ instructions, prompt }, leash) {
      leash.signal.throwIfAborted();
      const charge = chargeUnder(leash);
      const reservation = await leash.reserve(name, charge);
      const input = `${instructions}\n\n${prompt}`;
      let result: CommandResult;
      try {
        result = await leash.shell(command, { input, network, env, mounts, patient: true });
      } catch (error) {
        await reservation.settle({ charge, error: messageOf(error) });
        throw error;
      }
      const text = Buffer.from(result.output).subarray(-KEPT_BYTES).toString();
      const unfinished = whyUnfinished(result);
      const complaint = [126, 127].includes(result.exitCode) ? NOT_FOUND.exec(text)?.[0] : undefined;
      // Where it is a later program that is missing, the agent may well have run and spent.
      const neverRan = complaint === text.trim() && new RegExp(`[ /]${program.replace(/\W/g, '\\$&')}: `).test(text);
      await reservation.settle({ charge: neverRan ? null : charge, reply: text, error: unfinished });
      leash.signal.throwIfAborted();
      if (complaint) {
        throw new DroverError(
          'agent-missing',
          `${name} could not be started in the sandbox: ${complaint.slice(-200)}`,
          "Install it, name its folder in the agent's `mounts`, and call it by its full path.",
        );
      }
      return unfinished ? { text, unfinished } : { text };
    },
  };
}

function whyUnfinished({ exitCode, endedBy }: CommandResult): string | undefined {
  if (endedBy) return `The command reached its ${endedBy} limit.`;
  return exitCode === 0 ? undefined : `The command exited with status ${exitCode}.`;
}

/** A command line may hold a secret, so whatever is not plainly a program's name becomes `shell`. */
function programOf(command: string): string {
  const words = Array.from(command.matchAll(WORD), ([, word = '']) => word);
  const first = words.find((word) => !/^(?:\w+=|(?:env|exec)$)/.test(word)) ?? '';
  const program = basename(first.replace(/["']/g, ''));
  return /^\w[\w.+-]*$/.test(program) ? program : 'shell';
}
