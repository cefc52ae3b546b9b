import { defineMigration, type Migration } from 'drover';
import { checked } from 'drover/toolkit';
import { kindsFor } from './kinds.ts';
import { applies, hasMoved } from './objectives.ts';
import { type Micronaut4Options, optionsSchema } from './options.ts';
import { planStages } from './plan.ts';

export type { Micronaut4Options };

/** Moves a repository's libraries and services from Micronaut 3 to 4, each in a row of its own. */
export function micronaut4(options: Micronaut4Options = {}): Migration {
  checked('micronaut4', optionsSchema, options);
  return defineMigration({
    name: 'micronaut-4',
    title: 'Upgrade to Micronaut 4',
    description: 'This moves the build, the source and the settings from Micronaut 3 to 4.',
    ecosystems: ['java'],
    applies: (repo) => applies(repo, options),
    steps: [],
    kinds: kindsFor(options),
    stages: planStages(options),
    checkpoint: [(repo) => hasMoved(repo, options)],
    // Much of what breaks shows only in a request that no gate sends.
    pullRequest: { draft: true },
    merge: { review: 'always' },
  });
}
