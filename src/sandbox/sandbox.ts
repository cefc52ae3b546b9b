import type { CommandResult } from '../model/command.ts';

export interface Limits {
  timeoutMs: number;
  idleMs: number;
  outputBytes: number;
  memoryBytes: number;
}

/** Every path means the same inside and outside, so output and reports need no translation. */
export interface SandboxCommand {
  argv: readonly [string, ...string[]];
  cwd: string;
  /** The whole environment. Nothing is inherited. */
  env: Readonly<Record<string, string>>;
  /** For standard input, which is otherwise empty. */
  input?: string;
  /** An existing directory that stands in for `/tmp`. */
  tmp: string;
  writable: readonly string[];
  readOnly: readonly string[];
  /** Without it the command has a loopback interface of its own and nothing else. */
  network: boolean;
  limits: Limits;
  /** Aborting ends the whole process tree, and `run` rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface Sandbox {
  readonly name: string;
  /** Whether it confines a command, or only builds its environment and enforces its limits. */
  readonly isolates: boolean;
  /** Resolves once the command and everything it started have ended. A failing command is a result, not an error. */
  run(command: SandboxCommand): Promise<CommandResult>;
}
