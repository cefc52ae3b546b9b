import type { CommandResult, Grant, ShellOptions } from '../model/command.ts';
import type { GateKind, Toolchain } from '../model/evidence.ts';
import type { Finding } from '../model/finding.ts';
import type { Language } from '../model/language.ts';
import type { SourceFile, TestReport } from '../model/tests.ts';
import type { Checkout } from '../workspace/checkout.ts';
import type { Site } from '../workspace/site.ts';
import type { Dependencies } from './dependencies.ts';
import type { Updates } from './updates.ts';

export interface Gate {
  /** The same on both sides of a change. */
  name: string;
  kind: GateKind;
  /** A shell command. */
  command: string;
  /** Relative to the checkout. */
  dir: string;
  /** Everything that the command runs, so that a change to the gate itself shows. */
  script: string;
  /** For a compound script, its commands as gates of their own. */
  parts?: Gate[];
  /** It asks a service on the internet, as an audit or a coverage upload does. */
  online?: boolean;
}

export interface Attempt extends CommandResult, TestReport {}

export interface GateOptions {
  grant?: Grant;
  timeoutMs?: number;
  /** Files whose coverage is wanted line by line. */
  focus?: readonly string[];
  /** `false` allows a run without it, where measuring is dear. */
  coverage?: boolean;
}

export interface InstallOptions {
  grant?: Grant;
  /** Where the repository has no lockfile: the versions to install, or the date to resolve them at. */
  lock?: Uint8Array;
  asOf?: Date;
}

export interface Installation {
  result: CommandResult;
  /** `false` when the packages did not even arrive, so that no other gate can mean anything. */
  downloaded: boolean;
  /** The versions that were resolved, where the repository has no lockfile. */
  lock?: Uint8Array;
  findings: Finding[];
}

/** What the gates need. */
export interface Gated {
  /** Downloads with the network, and does the rest without. Tracked files end as they began. */
  install(options: InstallOptions): Promise<Installation>;
  /** Each is named for its kind, unless there are several of that kind. */
  gates(): Promise<Gate[]>;
  /** The gate may be a migration's own command. */
  runGate(gate: Gate, options: GateOptions): Promise<Attempt>;
  ownSource(): Promise<SourceFile[]>;
}

/** One checkout with its toolchains and package managers. */
export interface Project extends Gated {
  toolchain: Toolchain;
  /** The folders that hold the toolchain's commands. */
  path: readonly string[];
  run(command: string, options?: ShellOptions): Promise<CommandResult>;
  refreshLockfile(): Promise<Finding[]>;
  /** Of the Node project at the root. */
  dependencies: Dependencies;
  updatesOf(language: Language, dir: string): Updates | undefined;
}

/** With no range, the repository's pins decide. */
export interface WantedToolchain {
  range?: string;
  /** The range that the change moves to. A pin that admits many versions is read as an older one. */
  olderThan?: string;
  /** The folders whose projects are opened. By default all. */
  scope?: readonly string[];
}

export interface Ecosystem {
  open(checkout: Checkout, site: Site, wanted: WantedToolchain): Promise<Project>;
  /** The exact version that a range gives. */
  resolve(range: string): Promise<string>;
}
