import { Command, Option } from 'commander';
import type { Command as Steering } from '../board/steering.ts';
import { habitOptions, pollOption } from './habit-flags.ts';
import {
  agentOptions,
  aliasList,
  concurrencyOption,
  fullSha,
  gateOptions,
  loopOptions,
  maxGroupOption,
  repeated,
  sandboxOption,
  wholeNumber,
} from './options.ts';
import { RECIPE_NAMES, recipeOptions } from './recipes.ts';
import { scanOptions } from './scan-flags.ts';
import { addServerCommands } from './server-commands.ts';
import { VERSION } from './settings.ts';
import { addUpkeepCommands } from './upkeep-commands.ts';

const STEERING: Record<Steering, string> = {
  retry: 'try rows again in the next run',
  approve: 'answer yes to what rows in review ask',
  reject: 'close rows without merging',
  skip: 'leave rows out of the migration',
};

const DRAIN_SECONDS = 600;

export function program(): Command {
  const drover = new Command('drover')
    .description('Lands one change across many repositories, and merges only what the evidence supports.')
    .version(VERSION)
    .exitOverride();

  drover
    .command('demo')
    .description('migrate a small fleet of git repositories made on the spot')
    .addOption(sandboxOption())
    .action(async (flags) => (await import('./commands/demo.ts')).demo(flags));

  const init = drover
    .command('init')
    .description('write a migration file to start from')
    .argument('<recipe>', RECIPE_NAMES)
    .action(async (recipe, options) => (await import('./commands/init.ts')).init(recipe, options));

  const run = drover
    .command('run')
    .description('run a migration, or go on with it')
    .argument('<recipe|file.ts>', `${RECIPE_NAMES}, or a migration file`)
    .argument(
      '[target...]',
      "a path, a git URL, github:org/glob, or @file with one a line (default: the migration's, or its rows)",
    )
    .option('--watch', 'keep going; otherwise stop when nothing can move soon')
    .option('--detach', 'leave the rows to workers, and do not follow them')
    .action(async (name, targets, flags) => (await import('./commands/run.ts')).run(name, targets, flags));

  const evaluate = drover
    .command('eval')
    .description("measure agents' success rate and cost on broken repositories; nothing is pushed")
    .argument('[recipe|file.ts]', "default: Drover's own set of broken repositories, made on the spot")
    .argument('[target...]')
    .option('--json', 'as one JSON document')
    .addOption(concurrencyOption())
    .addOption(sandboxOption())
    .action(async (name, targets, flags) => (await import('./commands/eval.ts')).evaluate(name, targets, flags));
  const serve = addServerCommands(drover);
  for (const command of [run, serve]) {
    for (const option of [...loopOptions(), pollOption(), ...habitOptions()]) command.addOption(option);
    command.option('--workers', 'leave the rows to workers, even if none is up yet');
  }

  const worker = drover
    .command('worker')
    .description('move the rows that runs ask for, on a board on PostgreSQL')
    .argument('[file.ts...]', 'the migrations that it has, beside the recipes')
    .option('--name <name>', "for people (default: the machine's, and the process id)")
    .option('--drain-seconds <n>', 'how long stages may go on after SIGTERM', wholeNumber(0, 86_400), DRAIN_SECONDS)
    .addOption(concurrencyOption())
    .action(async (names, flags) => (await import('./commands/worker.ts')).worker(names, flags));
  for (const option of gateOptions()) worker.addOption(option);
  for (const command of [run, serve, evaluate]) for (const option of agentOptions()) command.addOption(option);
  for (const command of [init, run, serve, evaluate]) for (const option of recipeOptions()) command.addOption(option);

  drover
    .command('status')
    .description('list the rows on the board')
    .argument('[migration]')
    .addOption(new Option('--json', 'as one JSON document').conflicts('csv'))
    .option('--csv', 'as CSV')
    .action(async (name, flags) => (await import('./commands/status.ts')).status(name, flags));

  drover
    .command('show')
    .description("a row's reason, hand-over report, gates before and after, risk, diff and events")
    .argument('<row>', "its number, or its target's path or name")
    .addOption(new Option('--json', 'as one JSON document').conflicts('log'))
    .option('--log <gate>', "a gate's whole output on each side")
    .addOption(new Option('--transcript', 'all that its agents were told, said and did').conflicts('log'))
    .action(async (row, flags) => (await import('./commands/show.ts')).show(row, flags));

  drover
    .command('spend')
    .description('what models have cost, by step, model and row')
    .argument('[migration]')
    .option('--json', 'as one JSON document')
    .action(async (name, flags) => (await import('./commands/spend.ts')).spend(name, flags));

  addFixCommands(drover.command('fixes').description('list, show, forget and export remembered fixes'));

  drover
    .command('open')
    .description("start a shell in a row's checkout, installed, with its Node and package manager")
    .argument('<row>')
    .argument('[command...]', 'after --, what to run there instead of a shell')
    .option('--before', 'the base commit, with the toolchain of the baseline')
    .addOption(sandboxOption())
    .action(async (row, command, flags) => (await import('./commands/open.ts')).open(row, command, flags));

  drover
    .command('set')
    .description('edit a cell; with no value, hand it back to the stages')
    .argument('<row>')
    .argument('<cell=value>')
    .action(async (row, edit) => (await import('./commands/steer.ts')).set(row, edit));

  for (const [name, description] of Object.entries(STEERING)) {
    drover
      .command(name)
      .description(description)
      .argument('<row...>')
      .action(async (rows) => (await import('./commands/steer.ts')).steer(name as Steering, rows));
  }

  addRolloutCommands(drover);
  addUpkeepCommands(drover);

  drover
    .command('graph')
    .description("a folder's imports: cycles, layers, complexity and what each file blocks")
    .argument('<dir>')
    .option('--json', 'as one JSON document')
    .option('--plan', 'also the order in which its files can move into packages, and the imports to cut')
    .addOption(maxGroupOption())
    .option('--alias <name=path>', 'an alias that no configuration shows; repeatable', aliasList)
    .option('--external <glob>', 'specifiers that a bundler provides; repeatable', repeated)
    .action(async (dir, flags) => (await import('./commands/graph.ts')).graph(dir, flags));

  const scan = drover
    .command('scan')
    .description('find by experiment which dependency updates break a repository, and how far each can go')
    .argument('<repo>', 'a path or a git URL; what is committed is scanned')
    .addOption(new Option('--json', 'as one JSON document').conflicts('markdown'))
    .option('--markdown', 'as Markdown')
    .option('--branch <name>', 'the branch to scan (default: the default branch)')
    .addOption(new Option('--branch-name <name>').hideHelp())
    .option('--commit-sha <sha>', "a commit to scan in place of the branch's head", fullSha)
    .option('--base <branch|sha>', 'try the updates that it makes to this base, as for a pull request')
    .option('--pr-number <n>', 'try the updates that this pull request makes', wholeNumber(1, 2 ** 31))
    .option('--concurrency <n>', 'trials at a time (default: one for each core, from 2 to 4)', wholeNumber(1, 64))
    .option('--fence', "keep downloads from internal addresses, and the repository's code from all but your registries")
    .action(async (repo, flags) => (await import('./commands/scan.ts')).scan(repo, flags));
  for (const option of [...scanOptions(), ...gateOptions(), ...agentOptions()]) scan.addOption(option);

  drover
    .command('doctor')
    .description('check that this machine has what Drover needs, and try what the sandbox isolates')
    .addOption(sandboxOption())
    .action(async (flags) => (await import('./commands/doctor.ts')).doctor(flags));

  return drover;
}

function addRolloutCommands(drover: Command): void {
  drover
    .command('pause')
    .description('open and merge nothing more, but for reverts')
    .argument('[migration]')
    .option('--reason <text>', 'for those who find it paused')
    .action(async (name, flags) => (await import('./commands/pause.ts')).pause(name, flags));
  drover
    .command('resume')
    .description('go on after a pause, or after the breaker has tripped')
    .argument('[migration]')
    .action(async (name) => (await import('./commands/pause.ts')).resume(name));
  drover
    .command('revert')
    .description('take merged rows back, each by a revert that merges once it is green')
    .argument('[row...]')
    .option('--wave <n>', 'every merged row of this wave', wholeNumber(1, 1000))
    .option('--migration <name>', 'whose wave, where the board has several')
    .option('--reason <text>', 'for the pull request and the owners')
    .option('--watch', 'keep going; otherwise stop when nothing can move soon')
    .option('--sign', 'sign commits with the key that your git is set up with')
    .addOption(pollOption())
    .addOption(sandboxOption())
    .action(async (rows, flags) => (await import('./commands/revert.ts')).revert(rows, flags));
  drover
    .command('shadow')
    .description('how often people agreed with what shadow mode would have merged')
    .argument('[migration]')
    .option('--json', 'as one JSON document')
    .action(async (name, flags) => (await import('./commands/shadow.ts')).shadow(name, flags));
}

function addFixCommands(fixes: Command): void {
  const load = () => import('./commands/fixes.ts');
  fixes
    .command('list', { isDefault: true })
    .description('each fix, with its signature and how often it was used')
    .option('--json', 'as one JSON document, with the patches')
    .action(async (flags) => (await load()).listFixes(flags));
  fixes
    .command('show')
    .description("a fix's patch")
    .argument('<fix>')
    .action(async (fix) => (await load()).showFix(fix));
  fixes
    .command('forget')
    .description('never try these again')
    .argument('<fix...>')
    .action(async (names) => (await load()).forgetFixes(names));
  fixes
    .command('export')
    .description('write a fix as a skill')
    .argument('<fix>')
    .argument('<folder>', "the skill's own, such as skills/old-logger")
    .action(async (fix, folder) => (await load()).exportFix(fix, folder));
}
