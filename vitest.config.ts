import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const source = (file: string): string => fileURLToPath(new URL(`src/${file}`, import.meta.url));

const SLOWEST = /\/(small-fleet|chaos|extract-modules|whole-story|java|cheating|web|merging|scan)(\.long)?\.test/;

/** Vitest goes by a file's size, and a short story that runs for minutes would end the run alone. */
class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = ({ moduleId }: TestSpecification): number => Number(SLOWEST.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

/** For the suites that have a command of their own, too. */
export const usual = defineConfig({
  resolve: {
    alias: [
      { find: /^drover$/, replacement: source('index.ts') },
      { find: /^drover\/toolkit$/, replacement: source('toolkit.ts') },
    ],
  },
  test: {
    tags: [{ name: 'extra' }],
    globalSetup: 'tests/support/set-up.ts',
    testTimeout: 240_000,
    hookTimeout: 180_000,
    maxWorkers: '100%',
    sequence: { sequencer: SlowestFirst },
  },
});

const ALL = '{src,web,tests}/**/*.test.ts';
const LONG = '{src,web,tests}/**/*.long.test.ts';
/** These fake no clock and patch no global, so they share a process. Importing took longer than the tests. */
const PLAIN =
  'src/{cli,ecosystems,graph,migration,model,recipes,repair,scan,skills,verify,workspace}/**/!(*.long).test.ts';

const { globalSetup, maxWorkers, ...each } = usual.test ?? {};

export default defineConfig({
  test: {
    ...usual.test,
    projects: [
      { ...usual, test: { ...each, name: 'apart', include: [ALL], exclude: [PLAIN, LONG] } },
      { ...usual, test: { ...each, name: 'together', include: [PLAIN], isolate: false } },
      { ...usual, test: { ...each, name: 'long', include: [LONG] } },
    ],
  },
});
