#!/usr/bin/env node
import { CommanderError } from 'commander';
import { codeOf, DroverError, messageOf, saysDiskFull } from '../model/errors.ts';
import { program } from './program.ts';
import { indent, plain } from './views/text.ts';

function explain(error: unknown): string {
  const problem = saysDiskFull(messageOf(error))
    ? new DroverError(
        'disk-full',
        `The disk is full: ${messageOf(error)}`,
        'Free some space, and run the same command.',
      )
    : error;
  if (problem instanceof DroverError) {
    return [
      `drover: ${problem.code}`,
      ...[problem.message, problem.next].flatMap((text) => (text ? indent(text, 2) : [])),
    ].join('\n');
  }
  // A system error is about this machine. Anything else is a bug, and its stack helps to find it.
  return plain(`drover: ${error instanceof Error && !codeOf(error) ? error.stack : messageOf(error)}`);
}

// A reader such as `head` may leave early, which is no reason to stop moving rows.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await program().parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) process.stderr.write(`${explain(error)}\n`);
  process.exitCode ??= error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
// A migration's own code may have left a timer or a socket open.
process.stderr.write('', () => process.stdout.write('', () => process.exit()));
