import type { RecipeName, RecipeOptions } from './recipes.ts';
import { scanOptionsIn } from './scan-flags.ts';

/** For each recipe, a migration file that starts from it. */
export const TEMPLATES: Record<RecipeName, (options: RecipeOptions) => { file: string; text: string }> = {
  'node-upgrade': ({ to = '24', from }) => ({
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
  'extract-modules': ({ package: name = '@acme/modules', source = 'src', stepMinutes = 60, soakMinutes = 10_080 }) => ({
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
  'dependency-scan': (options) => ({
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
  'ci-to-actions': ({ jenkinsfile: file, approveSimple = false }) => ({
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
  'micronaut-4': ({ micronaut: to, together = false }) => ({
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
  'repair-ci': () => ({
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
};
