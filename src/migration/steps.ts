import type { CommandResult, Grant } from '../model/command.ts';
import type { Finding } from '../model/finding.ts';
import type { Row } from '../model/row.ts';

/** Reads a checkout. Paths are relative to it, and none may lead out of it. */
export interface RepoReader {
  row: Row;
  /** The tracked regular files when the step began. */
  files: readonly string[];
  exists(path: string): Promise<boolean>;
  /** UTF-8 text, with its BOM and line endings, so that writing it back changes nothing. */
  read(path: string): Promise<string>;
  readBytes(path: string): Promise<Uint8Array>;
}

export interface Repo extends RepoReader {
  /** The exact Node that the change is verified on. */
  node: string;
  write(path: string, content: string | Uint8Array): Promise<void>;
  remove(path: string): Promise<void>;
  /** Runs a shell command in the sandbox, with the dependencies installed. A failure is a result, not an error. */
  run(command: string, grant?: Grant): Promise<CommandResult>;
  /** Makes the lockfile agree with the manifests, with the least change. */
  refreshLockfile(): Promise<void>;
  report(finding: Finding): void;
}

/** Passes by returning `true` or nothing. Fails by returning `false` or the reason, or by throwing. */
// biome-ignore lint/suspicious/noConfusingVoidType: a validator made of assertions returns nothing.
export type Validator = (repo: Repo) => boolean | string | void | Promise<boolean | string | void>;

export interface StepOptions {
  /** Globs of the files that the step may change. Any file by default. */
  touches?: readonly string[];
  validate?: readonly Validator[];
}

export interface Step extends StepOptions {
  name: string;
  /** A run with no agent is then refused before it starts. */
  needsAgent?: boolean;
  /** Validators that the step runs itself. */
  checks?: readonly Validator[];
  run(repo: Repo): unknown;
}

/** A command that failed, as opposed to a mistake in a function. */
export class CommandFailed extends Error {
  readonly result: CommandResult;

  constructor(command: string, result: CommandResult) {
    super(`\`${command}\``);
    this.result = result;
  }
}

/** A step that is a function. It runs in Drover's process, as the rest of the migration does. */
export function step(name: string, run: (repo: Repo) => unknown, options: StepOptions = {}): Step {
  return { name, run, ...options };
}

/** A step that is a shell command. It runs in the sandbox, in the checkout. */
export function script(name: string, shell: string, { network, env, ...options }: StepOptions & Grant = {}): Step {
  return { name, run: command(shell, { network, env }), ...options };
}

/** A validator that passes when a shell command does. */
export function command(shell: string, grant: Grant = {}): Validator {
  const validate: Validator = async (repo) => {
    const result = await repo.run(shell, grant);
    if (result.exitCode !== 0) throw new CommandFailed(shell, result);
  };
  return Object.assign(validate, { shell });
}
