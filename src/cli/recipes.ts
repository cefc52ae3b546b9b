import { InvalidArgumentError, Option } from 'commander';
import type { Migration } from '../migration/definition.ts';
import { DroverError } from '../model/errors.ts';
import { wholeNumber } from './options.ts';
import { type ScanFlags, scanOptions, scanOptionsIn } from './scan-flags.ts';

export interface RecipeOptions extends ScanFlags {
  propose?: boolean;
  jenkinsfile?: string;
  approveSimple?: boolean;
  micronaut?: string;
  together?: boolean;
  to?: string;
  from?: string;
  package?: string;
  source?: string;
  stepMinutes?: number;
  soakMinutes?: number;
}

const SCAN = 'dependency-scan';
const ACTIONS = 'ci-to-actions';
const MICRONAUT = 'micronaut-4';
const OWNERS: Record<keyof RecipeOptions, string> = {
  ...{ jenkinsfile: ACTIONS, approveSimple: ACTIONS, micronaut: MICRONAUT, together: MICRONAUT },
  ...{ checkDeps: SCAN, excludeDeps: SCAN, maxDeps: SCAN, ecosystems: SCAN, mode: SCAN, includePrerelease: SCAN },
  ...{ threshold: SCAN, quick: SCAN, skipLastGood: SCAN, timeout: SCAN, propose: SCAN },
  ...{ to: 'node-upgrade', from: 'node-upgrade', package: 'extract-modules', source: 'extract-modules' },
  ...{ stepMinutes: 'extract-modules', soakMinutes: 'extract-modules' },
};

const optionsIn = (flags: RecipeOptions): (keyof RecipeOptions)[] =>
  (Object.keys(OWNERS) as (keyof RecipeOptions)[]).filter((option) => flags[option] !== undefined);

/** Those of a command's flags that are this recipe's. */
export function ownOptions(name: string, flags: RecipeOptions): RecipeOptions {
  return Object.fromEntries(
    optionsIn(flags).flatMap((option) => (OWNERS[option] === name ? [[option, flags[option]]] : [])),
  );
}

/** The same, but it refuses any that is another's. */
export function optionsFor(name: string, flags: RecipeOptions): RecipeOptions {
  const stray = optionsIn(flags).find((option) => OWNERS[option] !== name);
  if (!stray) return ownOptions(name, flags);
  const flag = `--${stray.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
  if (findRecipe(name)) throw new DroverError('usage', `${flag} is for ${OWNERS[stray]}.`);
  throw new DroverError('usage', `${flag} is for a recipe.`, `Set it in ${name}.`);
}

/** How the command line reaches a recipe. */
interface Recipe {
  /** Loads the recipe only now, so that the other commands start quickly. */
  migration(options: RecipeOptions): Promise<Migration>;
}

function nodeVersion(value: string): string {
  const version = /^v?([1-9]\d?(\.\d{1,3}){0,2})(\.x)*$/.exec(value)?.[1];
  if (!version) throw new InvalidArgumentError('Give a Node version, such as 24.');
  return version;
}

export function recipeOptions(): Option[] {
  return [
    new Option('--to <version>', 'node-upgrade: the Node to move to').argParser(nodeVersion),
    new Option('--from <version>', 'node-upgrade: the Node of the baseline (default: from the pins)').argParser(
      nodeVersion,
    ),
    new Option('--package <name>', 'extract-modules: the package that files move into (default: @<project>/modules)'),
    new Option('--source <dir>', "extract-modules: the monolith's folder (default: src, lib or the root)"),
    new Option('--step-minutes <n>', 'extract-modules: how long a flag stays at each step (default: 60)').argParser(
      minutes,
    ),
    new Option('--soak-minutes <n>', 'extract-modules: how long it stays at 100% (default: a week)').argParser(minutes),
    new Option('--jenkinsfile <path>', `${ACTIONS}: the pipeline to convert (default: Jenkinsfile)`),
    new Option('--approve-simple', `${ACTIONS}: approve every simple plan; a complex one still waits`),
    new Option('--micronaut <version>', `${MICRONAUT}: the platform's version to move to`),
    new Option('--together', `${MICRONAUT}: one row for each repository, and not for each module`),
    new Option('--propose', `${SCAN}: add a row for the safe updates, and one for each culprit`),
    ...scanOptions(`${SCAN}: `),
  ];
}

const minutes = wholeNumber(0, 525_600);

const RECIPES = {
  'node-upgrade': {
    async migration({ to, from }) {
      if (!to) throw new DroverError('usage', 'node-upgrade needs the Node to move to.', 'Add, for example: --to 24');
      if (from && Number.parseInt(from, 10) > Number.parseInt(to, 10)) {
        throw new DroverError('usage', `--from ${from} is newer than --to ${to}.`);
      }
      return (await import('../recipes/index.ts')).nodeUpgrade({ to, from });
    },
  },
  'extract-modules': {
    async migration({ package: name, source, stepMinutes, soakMinutes }) {
      const options = { source, packages: name ? [{ name }] : undefined, release: { stepMinutes, soakMinutes } };
      return (await import('../recipes/index.ts')).extractModules(options);
    },
  },
  [SCAN]: {
    migration: async (options) =>
      (await import('../recipes/index.ts')).dependencyScan({ ...scanOptionsIn(options), propose: options.propose }),
  },
  [ACTIONS]: {
    migration: async ({ jenkinsfile: file, approveSimple }) =>
      (await import('../recipes/index.ts')).ciToActions({ file, approveSimple }),
  },
  [MICRONAUT]: {
    migration: async ({ micronaut: to, together }) =>
      (await import('../recipes/index.ts')).micronaut4({ to, together }),
  },
  'repair-ci': {
    migration: async () => (await import('../recipes/index.ts')).repairCi(),
  },
} satisfies Record<string, Recipe>;

export type RecipeName = keyof typeof RECIPES;

export const isRecipe = (name: string): name is RecipeName => Object.hasOwn(RECIPES, name);

export function findRecipe(name: string): Recipe | undefined {
  return isRecipe(name) ? RECIPES[name] : undefined;
}

export const RECIPE_NAMES = Object.keys(RECIPES).join(', ');
