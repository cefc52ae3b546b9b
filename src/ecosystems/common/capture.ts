import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import type { CommandResult } from '../../model/command.ts';
import type { RunOptions, Site } from '../../workspace/site.ts';
import { readInside } from '../reports/untrusted-files.ts';

const MAX_BYTES = 64_000_000;

/** `output` holds standard error alone. */
export interface Captured extends CommandResult {
  stdout: string;
}

export const NOTHING_TO_DO: CommandResult = { exitCode: 0, output: '', durationMs: 0 };

/** Runs a command for its answer, which the sandbox would clip and mix with warnings. `folder` is a private one. */
export async function capture(
  site: Site,
  folder: string,
  argv: readonly string[],
  options: RunOptions,
): Promise<Captured> {
  const root = await realpath(folder);
  const writable = [...(options.writable ?? []), root];
  const script = 'file=$1; shift; exec "$@" >"$file"';
  const result = await site.run(['sh', '-c', script, 'sh', join(root, 'answer'), ...argv], { ...options, writable });
  const stdout = await readInside(root, 'answer', MAX_BYTES);
  if (stdout !== undefined) return { ...result, stdout };
  return {
    ...result,
    exitCode: result.exitCode || 1,
    output: `${result.output}The answer could not be read.\n`,
    stdout: '',
  };
}

/** Several commands as one, which ended as the last did. */
export function inSequence(results: readonly CommandResult[]): CommandResult {
  const { exitCode, endedBy } = results.at(-1) ?? NOTHING_TO_DO;
  const durationMs = results.reduce((sum, result) => sum + result.durationMs, 0);
  return { exitCode, endedBy, durationMs, output: results.map(({ output }) => output).join('') };
}
