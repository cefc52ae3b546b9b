import { type Command, InvalidArgumentError, Option } from 'commander';
import { wholeNumber } from './options.ts';

const DEFAULTS = { cacheGb: 10, cacheDays: 30, logDays: 90 };
const days = wholeNumber(0, 36_500);

function gigabytes(value: string): number {
  if (/^\d{1,6}(\.\d+)?$/.test(value)) return Number(value);
  throw new InvalidArgumentError('Give a number of gigabytes, such as 20 or 0.5.');
}

export function addUpkeepCommands(drover: Command): void {
  const load = () => import('./commands/backup.ts');
  drover
    .command('export')
    .description('write the whole board to a file, as a backup or to move it; runs may go on')
    .argument('[file]', '- for standard output (default: drover-<time>.jsonl.gz)')
    .option('--force', 'replace the file if it exists')
    .action(async (file, flags) => (await load()).exportTo(file, flags));
  drover
    .command('import')
    .description('fill an empty board, on SQLite or PostgreSQL, from an export')
    .argument('<file>', '- for standard input')
    .action(async (file) => (await load()).importFrom(file));
  drover
    .command('gc')
    .description('bound the cache, and remove the old logs of finished rows; runs may go on')
    .option('--cache-gb <n>', 'the size to bring the cache down to', gigabytes, DEFAULTS.cacheGb)
    .option('--cache-days <n>', 'remove what no run has used for this long', days, DEFAULTS.cacheDays)
    .option('--log-days <n>', 'remove the logs of rows that finished this long ago', days, DEFAULTS.logDays)
    .addOption(new Option('--only <part>', 'leave the other alone').choices(['cache', 'board']))
    .option('--shrink', "give a SQLite board's free space back to the disk, if no run is under way")
    .option('--dry-run', 'say what would go, and remove nothing')
    .option('--json', 'as one JSON document')
    .action(async (flags) => (await import('./commands/gc.ts')).gc(flags));
}
