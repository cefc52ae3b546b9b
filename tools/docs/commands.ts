import type { Argument, Command, Option } from 'commander';
import { program } from '../../src/cli/program.ts';
import { code, page, seeAlso, sentence, table } from './markdown.ts';

/** The page that explains each. A command needs none. */
const TOPICS: Record<string, string> = {
  ...{ run: 'cli.md#run', init: 'migrations.md', eval: 'evaluation.md', serve: 'server.md', worker: 'workers.md' },
  ...{ token: 'server.md#tokens', spend: 'budgets.md#spend', fixes: 'remembered-fixes.md#commands' },
  ...{ open: 'repair.md#taking-over', graph: 'graph.md', scan: 'scan.md', doctor: 'sandbox.md#trying-it' },
  ...{ revert: 'after-merge.md#reverts', shadow: 'rollout.md#shadow-mode' },
  ...{ export: 'backup.md', import: 'backup.md', gc: 'backup.md#gc' },
  ...Object.fromEntries(['pause', 'resume'].map((name) => [name, 'rollout.md#the-breaker'])),
  ...Object.fromEntries(['set', 'retry', 'approve', 'reject', 'skip'].map((name) => [name, 'board.md#steering'])),
};

const pathOf = (command: Command): string =>
  command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();

function usageOf(argument: Argument): string {
  const name = argument.name() + (argument.variadic ? '...' : '');
  return argument.required ? `<${name}>` : `[${name}]`;
}

export function commandsPage(): string {
  const { commands } = program();
  const ofRun = commands.find((command) => command.name() === 'run')?.options ?? [];
  const isRuns = (option: Option): boolean =>
    ofRun.some(({ flags, description }) => flags === option.flags && description === option.description);

  function sectionsOf(command: Command, level: string): string[] {
    const help = command.createHelp();
    const options = command.options.filter(({ hidden }) => !hidden);
    const shared = command.options === ofRun ? [] : options.filter(isRuns);
    const given = command.registeredArguments;
    const rows = [
      ...given
        .filter(({ description }) => description)
        .map((each) => [code(usageOf(each)), sentence(each.description)]),
      ...options
        .filter((option) => !shared.includes(option))
        .map((option) => [code(option.flags), sentence(help.optionDescription(option))]),
    ];
    const topic = command.parent?.parent ? undefined : TOPICS[command.name()];
    return [
      `${level} ${code([pathOf(command), ...given.map(usageOf)].join(' '))}`,
      `${sentence(command.description())}. ${seeAlso(topic)}`.trim(),
      table(['Takes', 'Meaning'], rows),
      shared.length > 0 ? `As for \`run\`: ${shared.map(({ long = '' }) => code(long)).join(', ')}.` : '',
      ...command.commands.flatMap((inner) => sectionsOf(inner, `${level}#`)),
    ];
  }
  return page(
    'Commands',
    '[Command line](../cli.md) has targets, exit status, JSON and variables.',
    ...commands.flatMap((command) => sectionsOf(command, '##')),
  );
}
