import type { Check } from './check.ts';
import type { Limit } from './command.ts';
import type { Finding } from './finding.ts';
import type { Language } from './language.ts';
import type { Repair } from './repair.ts';

/** The gates that are one command, and can be found in a repository. */
export const COMMAND_KINDS = ['install', 'build', 'typecheck', 'lint', 'test', 'boot'] as const;
export type CommandKind = (typeof COMMAND_KINDS)[number];
export type GateKind = CommandKind | 'behaviour' | 'deploy';

/** The hash under which the board keeps a log, a diff or a bundle. */
export type AttachmentId = string;

/** What really ran, which may be the nearest version to the one asked for. */
export interface Toolchain {
  node: string;
  packageManager: string;
  why: string;
  /** Of each project, where there is any but Node's at the root. */
  parts?: { language: Language; dir: string; tools: string[] }[];
  /** The folders that were gated, where not all were. */
  scope?: readonly string[];
}

/** Such as `Node 20.19.0`, or `Python 3.12.1 and Go 1.24.0`. */
export function toolchainName({ node, parts = [] }: Pick<Toolchain, 'node' | 'parts'>): string {
  return [...new Set(parts.flatMap(({ tools }) => tools.slice(0, 1)))].join(' and ') || `Node ${node}`;
}

export interface GateSummary {
  name: string;
  kind: GateKind;
  command: string;
  /** `flaky` passed on some attempts only. */
  result: 'passed' | 'failed' | 'flaky';
  exitCode: number;
  endedBy?: Limit;
  durationMs: number;
  /** Empty when the gate is judged by its output, exit status and coverage. */
  runners: string[];
  tests: { passed: number; failed: number; skipped: number };
  log: AttachmentId;
}

export interface Baseline {
  commit: string;
  toolchain: Toolchain;
  gates: GateSummary[];
  findings: Finding[];
  /** Every attempt of every gate, test by test. */
  runs: AttachmentId;
  /** For a repository with no lockfile, the versions that both sides install. */
  lock?: AttachmentId;
}

/** Whether the tests could have seen a break. */
export interface Eyesight {
  /** `output` means that tests ran, and that no runner's results could be read. */
  basis: 'tests' | 'output' | 'none';
  testsPassed: number;
  /** The share of the repository's own source that ran, from 0 to 1. */
  coverage: number;
  summary: string;
}

export type TestClass = 'passes' | 'already-failing' | 'fixed' | 'regressed' | 'vanished' | 'newly-skipped' | 'flaky';

export interface GateComparison {
  name: string;
  kind: GateKind;
  verdict: Exclude<TestClass, 'newly-skipped'>;
  /** Why, for a gate that regressed or vanished. */
  cause?: string;
  before?: GateSummary;
  after?: GateSummary;
  counts: Partial<Record<TestClass, number>>;
  /** The first tests of each class other than `passes`. `counts` covers them all. */
  tests: { id: string; class: TestClass; message?: string }[];
  failingLines: string[];
}

/** The gates of one head against those of its base. */
export interface Evidence {
  base: string;
  head: string;
  toolchain: Toolchain;
  regressed: boolean;
  gates: GateComparison[];
  eyesight: Eyesight;
  findings: Finding[];
  /** For each file that a model changed and a test loaded, the lines that are not known to have run. */
  missedLines?: Record<string, number[]>;
}

export interface ChangedFile {
  path: string;
  added: number;
  removed: number;
}

export interface Change {
  base: string;
  head: string;
  /** The branch's head when this change was made. Pushing over any other would lose somebody's commit. */
  replaces: string | null;
  files: ChangedFile[];
  findings: Finding[];
  /** Every fix that was tried. Those that were kept are part of the change. */
  repairs: Repair[];
  /** What no script of the migration wrote, as lines and ranges of the head: `7`, `12-15`. */
  repairedLines?: { file: string; lines: string[]; by: 'model' | 'rule' }[];
  bundle: AttachmentId;
  diff: AttachmentId;
}

/** The forge's CI on one head. */
export interface Checks {
  base: string;
  head: string;
  state: 'green' | 'red';
  /** A test passed on some attempts only. */
  flaky: boolean;
  summary: string;
  /** Drover's own gates where they ran, or else the forge's jobs that regress. */
  gates: GateComparison[];
  /** Only on a forge. `fingerprint` differs once any job does. */
  ci?: { fingerprint: string; jobs: Pick<Check, 'name' | 'state' | 'url'>[]; draft?: true };
}
