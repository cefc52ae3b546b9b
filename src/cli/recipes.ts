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
export interface Recipe {
  /** Loads the recipe only now, so that the other commands start quickly. */
  migration(options: RecipeOptions): Promise<Migration>;
  /** A migration file that starts from the recipe. */
  template(options: RecipeOptions): { file: string; text: string };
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

const RECIPES: Record<string, Recipe> = {
  'node-upgrade': {
    async migration({ to, from }) {
      if (!to) throw new DroverError('usage', 'node-upgrade needs the Node to move to.', 'Add, for example: --to 24');
      if (from && Number.parseInt(from, 10) > Number.parseInt(to, 10)) {
        throw new DroverError('usage', `--from ${from} is newer than --to ${to}.`);
      }
      return (await import('../recipes/index.ts')).nodeUpgrade({ to, from });
    },
    template: ({ to = '24', from }) => ({
      file: `node-upgrade-${to}.ts`,
      text: `import { defineMigration } from 'drover';
import { nodeUpgrade } from 'drover/recipes';

const upgrade = nodeUpgrade({ to: '${to}'${from ? `, from: '${from}'` : ''} });

export default defineMigration({
  ...upgrade,
  // Paths, git URLs or '@file' lists. Targets on the command line replace these.
  targets: [],
  steps: [
    ...upgrade.steps,
    // Import \`script\` from 'drover' to add your own:
    // script('drop a flag', 'npm pkg set scripts.start="node ."', { touches: ['package.json'] }),
  ],
  // Skills of your own, which come before Drover's, and agents for what no rule mends, cheapest first:
  // repair: { skills: './skills', agents: ['anthropic/CHEAP', 'anthropic/STRONG'], maxUsd: 50 },
  merge: { auto: false, maxRisk: 2 },
});
`,
    }),
  },
  'extract-modules': {
    async migration({ package: name, source, stepMinutes, soakMinutes }) {
      const options = { source, packages: name ? [{ name }] : undefined, release: { stepMinutes, soakMinutes } };
      return (await import('../recipes/index.ts')).extractModules(options);
    },
    template: ({ package: name = '@acme/modules', source = 'src', stepMinutes = 60, soakMinutes = 10_080 }) => ({
      file: 'extract-modules.ts',
      text: `import { defineMigration } from 'drover';
import { extractModules } from 'drover/recipes';

export default defineMigration({
  ...extractModules({
    source: ${JSON.stringify(source)},
    packages: [{ name: ${JSON.stringify(name)} }],
    release: {
      steps: [10, 50, 100],
      stepMinutes: ${stepMinutes},
      soakMinutes: ${soakMinutes},
      // With no probe, nothing turns a flag off.
      // probes: [{ prometheus: 'sum(rate(client_errors_total[5m]))' }],
    },
  }),
  // The monolith's path or URL. A target on the command line replaces this.
  targets: [],
  // Agents convert files to TypeScript and write their tests. What they write has risk 3.
  // repair: { agents: ['anthropic/CHEAP', 'anthropic/STRONG'], maxUsd: 50 },
  merge: { auto: false, maxRisk: 2 },
});
`.replaceAll('"', "'"),
    }),
  },
  [SCAN]: {
    migration: async (options) =>
      (await import('../recipes/index.ts')).dependencyScan({ ...scanOptionsIn(options), propose: options.propose }),
    template: (options) => ({
      file: 'dependency-scan.ts',
      text: `import { defineMigration } from 'drover';
import { dependencyScan } from 'drover/recipes';

export default defineMigration({
  ...dependencyScan(${JSON.stringify({ propose: options.propose ?? false, ...scanOptionsIn(options) })}),
  // Paths, git URLs or '@file' lists. Targets on the command line replace these.
  targets: [],
  // Agents explain each culprit, and try to repair its row.
  // repair: { agents: ['anthropic/CHEAP', 'anthropic/STRONG'], maxUsd: 50 },
  merge: { auto: false, maxRisk: 2 },
});
`,
    }),
  },
  [ACTIONS]: {
    migration: async ({ jenkinsfile: file, approveSimple }) =>
      (await import('../recipes/index.ts')).ciToActions({ file, approveSimple }),
    template: ({ jenkinsfile: file, approveSimple = false }) => ({
      file: 'ci-to-actions.ts',
      text: `import { defineMigration } from 'drover';
import { ciToActions } from 'drover/recipes';

export default defineMigration({
  ...ciToActions({${file ? `\n    file: ${JSON.stringify(file)},` : ''}
    approveSimple: ${approveSimple},
    // The runner for each of Jenkins's labels:
    // runners: { maven: 'ubuntu-latest' },
    // The steps of your shared libraries:
    // steps: { deployApp: ({ named }) => [{ env: { TO: named.to }, run: './deploy.sh "$TO"' }] },
  }),
  // Paths, git URLs or '@file' lists. Targets on the command line replace these.
  targets: [],
  // Agents draft the scripted blocks that no rule converts.
  // repair: { agents: ['anthropic/CHEAP', 'anthropic/STRONG'], maxUsd: 50 },
});
`,
    }),
  },
  [MICRONAUT]: {
    migration: async ({ micronaut: to, together }) =>
      (await import('../recipes/index.ts')).micronaut4({ to, together }),
    template: ({ micronaut: to, together = false }) => ({
      file: 'micronaut-4.ts',
      text: `import { defineMigration } from 'drover';
import { micronaut4 } from 'drover/recipes';

export default defineMigration({
  ...micronaut4({${to ? `\n    to: ${JSON.stringify(to)},` : ''}
    together: ${together},
    atOnce: 20,
    // Requests of your own, beside those that were found in the controllers:
    // gates: ({ dir, requests }) =>
    //   dir === 'services/orders' ? { behaviour: { requests: [...requests, { method: 'POST', path: '/orders', body: {} }] } } : {},
  }),
  // Paths, git URLs or '@file' lists. Targets on the command line replace these.
  targets: [],
  // gates: { deploy: { up: './deploy.sh', test: './smoke.sh', down: './destroy.sh', env: ['KUBECONFIG_DATA'] } },
  // repair: { agents: ['anthropic/CHEAP', 'anthropic/STRONG'], maxUsd: 50 },
});
`,
    }),
  },
  'repair-ci': {
    migration: async () => (await import('../recipes/index.ts')).repairCi(),
    template: () => ({
      file: 'repair-ci.ts',
      text: `import { defineMigration } from 'drover';
import { repairCi } from 'drover/recipes';

export default defineMigration({
  ...repairCi({ label: 'drover:repair' }),
  // Such as 'github:acme/*'. Targets on the command line replace these.
  targets: [],
  // repair: { skills: './skills', agents: ['anthropic/CHEAP', 'anthropic/STRONG'], maxUsd: 50 },
});
`,
    }),
  },
};

export function findRecipe(name: string): Recipe | undefined {
  return Object.hasOwn(RECIPES, name) ? RECIPES[name] : undefined;
}

export const RECIPE_NAMES = Object.keys(RECIPES).join(', ');
