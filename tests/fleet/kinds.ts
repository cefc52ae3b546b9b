import { deployed } from '../support/forge-story.ts';
import type { Files } from '../support/registry.ts';

/** What people can do to one repository and its row. */
interface Hands {
  onMain(files: Files): Promise<void>;
  onBranch(files: Files): Promise<void>;
  drover(command: string): Promise<void>;
}

interface Kind {
  /** Out of a hundred. */
  share: number;
  files?: Files;
  /** Happens once the pull request is open, and before CI passes the commit that it was opened with. */
  meanwhile?(hands: Hands): Promise<void>;
  /** The status at which the row must come to rest, and the code of its reason. */
  ends: string;
  /** The state of its one pull request, if it gets one. */
  pull?: 'merged' | 'open' | 'closed';
  /** CI fails on each commit before it passes. */
  ciFlakes?: true;
  /** A person says yes when the row asks this. */
  approves?: string;
}

const TEST = deployed('version')['test.js'];
/** The migration does not know of this caller. */
const OLD_CALLER = { 'test.js': `${TEST}test('sums', () => assert.equal(require('./lib').sum(1, 2), 3));\n` };
const FAILS_AT_FIRST = `${TEST}test('flakes', () => {
  const fs = require('node:fs');
  const isWarm = fs.existsSync('warm');
  fs.writeFileSync('warm', '');
  assert.ok(isWarm);
});\n`;
const BLIND = { 'test.js': "require('node:test').test('nothing', () => {});\n" };
const MERGES = { ends: 'merged', pull: 'merged' } as const;

export const KINDS: Record<string, Kind> = {
  clean: { share: 55, ...MERGES },
  'main-moves': { share: 4, ...MERGES, meanwhile: ({ onMain }) => onMain({ 'NEWS.md': 'News\n' }) },
  amended: { share: 4, ...MERGES, meanwhile: ({ onBranch }) => onBranch({ 'NEWS.md': 'Renamed\n' }) },
  approved: { share: 3, ...MERGES, files: BLIND, approves: 'no-eyesight' },
  broken: { share: 7, files: OLD_CALLER, ends: 'stuck regression' },
  'broken-in-ci': { share: 3, files: deployed('sum'), ends: 'stuck ci-failed', pull: 'open' },
  'broken-by-main': { share: 3, meanwhile: ({ onMain }) => onMain(OLD_CALLER), ends: 'stuck regression', pull: 'open' },
  'broken-on-branch': {
    share: 3,
    meanwhile: ({ onBranch }) =>
      onBranch({ 'lib.js': 'exports.version = () => 1;\nexports.total = (a, b) => a - b;\n' }),
    ends: 'stuck regression',
    pull: 'open',
  },
  flaky: { share: 3, files: { 'test.js': FAILS_AT_FIRST }, ends: 'review risk-too-high', pull: 'open' },
  'flaky-in-ci': { share: 3, ciFlakes: true, ends: 'review ci-flaky', pull: 'open' },
  untested: { share: 5, files: BLIND, ends: 'review no-eyesight', pull: 'open' },
  conflicting: {
    share: 4,
    async meanwhile({ onBranch, onMain }) {
      await onBranch({ 'NEWS.md': 'Ours\n' });
      await onMain({ 'NEWS.md': 'Theirs\n' });
    },
    ends: 'stuck conflict',
    pull: 'open',
  },
  skipped: { share: 3, meanwhile: ({ drover }) => drover('skip'), ends: 'skipped skipped-by-person', pull: 'closed' },
};

/** Every kind once, and the rest by their shares. */
export function kindsOf(size: number): string[] {
  const names = Object.keys(KINDS);
  const hat = names.flatMap((name) => Array<string>(KINDS[name].share).fill(name));
  return [
    ...names,
    ...Array.from(
      { length: size - names.length },
      (_, index) => hat[Math.floor((index * hat.length) / (size - names.length))],
    ),
  ];
}
