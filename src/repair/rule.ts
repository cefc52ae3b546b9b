import type { Dependencies } from '../ecosystems/dependencies.ts';
import type { Repo, RepoReader } from '../migration/steps.ts';
import type { GateKind } from '../model/evidence.ts';
import type { Finding } from '../model/finding.ts';
import type { FixKind } from '../model/repair.ts';

/** Why a skill was called. */
export interface Match {
  /** The exact Nodes of the baseline and of the change. */
  node: { from: string; to: string };
  /** The tracked files that `match-source` matches. */
  files: readonly string[];
}

export interface Failure extends Match {
  /** The gates that regress. Empty when the skill was called for what it found in the source. */
  gates: readonly { name: string; kind: GateKind; command: string }[];
  /** Their output and their failing tests' messages, with paths relative to the checkout. */
  output: string;
}

/** A checkout of the change, with the toolchain that the change is verified on. */
export interface RuleRepo extends Repo {
  /** Installs the dependencies, so that their files can be read. `run` does so by itself. */
  install(): Promise<void>;
  /** A file's text on the base commit, if it was there. */
  readOriginal(path: string): Promise<string | undefined>;
  /** Unstable, as the toolkit is. */
  dependencies: Dependencies;
}

export interface Fix {
  /** One line for the commit and the board, such as "Replace util.isDate in 2 files". */
  summary: string;
  kind: FixKind;
  /** Gets a fresh checkout of the commit that the fix was planned on. */
  apply(repo: RuleRepo): unknown;
}

/** The deterministic part of a skill. */
export interface Rule {
  /** Looks at the source even when every gate is green. A finding with `needsPerson` calls for `fixes`. */
  inspect?(repo: RepoReader, match: Match): Finding[] | Promise<Finding[]>;
  /** Alternatives, smallest first. Drover tries each against the gates, and undoes one that does not help. */
  fixes?(repo: RuleRepo, failure: Failure): Fix[] | Promise<Fix[]>;
}

/** The default export of a skill's `rule.ts`. */
export function defineRule(rule: Rule): Rule {
  return rule;
}
