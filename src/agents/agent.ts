import type { z } from 'zod';
import type { CommandResult, ShellOptions } from '../model/command.ts';
import type { Charge } from '../model/spend.ts';

export interface Task {
  /** The same for every task of one kind, so that a provider can cache it. */
  instructions: string;
  prompt: string;
}

export interface Tool {
  name: string;
  description: string;
  input: z.ZodObject;
}

export interface ToolResult {
  text: string;
  failed: boolean;
}

/** Money that is held for one call. Unless it is settled, all of it stays spent. */
export interface Reservation {
  /** `charge` is `null` for a call that the provider turned away, which costs nothing and is no turn. */
  settle(result: { charge: Charge | null; reply?: string; error?: string }): Promise<void>;
}

/** All that an agent can do to the world. An agent lets whatever these throw pass, as that is how a run is stopped. */
export interface Leash {
  /** Empty for a task that is only to be answered. */
  tools: readonly Tool[];
  /** An unknown name or malformed input is a failed result, which tells the model what was wrong. */
  use(tool: string, input: unknown): Promise<ToolResult>;
  /** Runs an agent's own program in the sandbox, in the checkout. A `patient` one may be silent for all of its time. */
  shell(command: string, options: ShellOptions & { patient?: boolean }): Promise<CommandResult>;
  /** Whether `shell` really keeps a command from the network. */
  isolated: boolean;
  /** Comes before each request, with the most that it can cost. */
  reserve(model: string, most: Charge): Promise<Reservation>;
  signal: AbortSignal;
}

export interface Report {
  /** The agent's last words. They are never evidence. */
  text: string;
  /** Why it stopped before it was done, where it did. */
  unfinished?: string;
}

export interface Agent {
  /** Safe to print, with no white space: `anthropic/some-model`, `command:aider`. */
  name: string;
  kind: 'loop' | 'claude-code' | 'command';
  /** Throws `Throttled`, a `DroverError` when the provider cannot be used, or what the leash threw. */
  run(task: Task, leash: Leash): Promise<Report>;
}

/** The provider asks for a longer pause than a run should sit out. The row waits instead. */
export class Throttled extends Error {
  readonly until: Date;

  constructor(message: string, until: Date) {
    super(message);
    this.until = until;
  }
}
