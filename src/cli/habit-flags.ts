import { InvalidArgumentError, Option } from 'commander';
import { MERGE_METHODS, type MergeMethod } from '../forges/forge.ts';
import type { Migration } from '../migration/definition.ts';
import { repeated, wholeNumber } from './options.ts';

/** What a recipe's user needs of a forge without writing a migration file. */
export interface HabitFlags {
  draft?: boolean;
  label?: string[];
  reviewer?: string[];
  sign?: boolean;
  mergeMethod?: MergeMethod;
  repairLabel?: string;
  maxOpen?: number;
  shadow?: boolean;
}

export const habitOptions = (): Option[] => [
  new Option('--draft', 'open pull requests as drafts, which never merge by themselves'),
  new Option('--label <name>', 'put this label on each pull request; repeatable').argParser(repeated),
  new Option('--reviewer <login>', 'ask this person, or org/team, for a review; repeatable').argParser(repeated),
  new Option('--sign', 'sign commits with the key that your git is set up with'),
  new Option('--merge-method <method>', 'on a forge (default: the first that is allowed)').choices(MERGE_METHODS),
  new Option('--repair-label <name>', 'repair the CI of any pull request that gets this label'),
  new Option('--max-open <n>', 'the most pull requests that are open at a time').argParser(wholeNumber(1, 10_000)),
  new Option('--shadow', 'say what would merge, and merge nothing'),
];

export const pollOption = (): Option =>
  new Option(
    '--poll <seconds>',
    'how often to look at forges (default: 15, or 0.6 for each row), Linear and monday.com',
  ).argParser((value) => {
    if (/^\d+(\.\d+)?$/.test(value) && Number(value) >= 0.1 && Number(value) <= 86_400) return Number(value);
    throw new InvalidArgumentError('Give seconds, from 0.1 to 86400.');
  });

/** Flags win over the migration. */
export function withHabitFlags(migration: Migration, flags: HabitFlags): Migration {
  const over = <Settings extends object>(own: Settings | undefined, given: Settings): Settings => ({
    ...own,
    ...(Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) as Settings),
  });
  const { draft, label: labels, reviewer: reviewers, sign, mergeMethod, repairLabel, maxOpen, shadow } = flags;
  return {
    ...migration,
    pullRequest: over(migration.pullRequest, { draft, labels, reviewers, sign }),
    merge: over(migration.merge, { method: mergeMethod }),
    ci: over(migration.ci, { label: repairLabel }),
    rollout: over(migration.rollout, { maxOpen, shadow }),
  };
}
