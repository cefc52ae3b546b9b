import type { Site } from '../../../../workspace/site.ts';
import type { Project } from '../project.ts';
import type { Settings } from '../settings/formats.ts';
import type { Secrets } from '../settings/npmrc.ts';
import type { ProjectSettings } from '../settings/project.ts';

export interface DriverContext {
  site: Site;
  project: Project;
  rc: ProjectSettings;
  version: string;
}

/** One run of a manager with the network. */
export interface Job {
  /** Install what the lockfile says; install and bring the lockfile up to date; or only do the latter. */
  goal: 'frozen' | 'resolve' | 'lockfile';
  before?: Date;
  /** Packages to take the newest allowed version of. Only pnpm is told: the others' lockfiles forget them. */
  updated?: readonly string[];
  /** The format of npm's lockfile, where npm would choose another. */
  format?: number;
  /** Cached lists of versions proved too old. */
  revalidate: boolean;
  /** The repository's code may run, as neither the shared cache nor the user's credentials are in reach. */
  runsCode: boolean;
  cache: string;
  /** Runs no script, or with `runsCode` only those that build a git dependency. */
  scriptShell: string;
  /** A private home folder, whose `.npmrc` holds `settings`. */
  home: string;
  settings: Settings;
  secrets: Secrets;
}

export interface Invocation {
  args: string[];
  env?: Record<string, string>;
  homeFiles?: Record<string, string>;
  /** Stand-ins for files of the checkout while the command runs. */
  standIns?: Record<string, string>;
}

/** What differs between the managers. */
export interface Driver {
  /** The lockfile that it writes where there is none. */
  lockfile: string;
  shellEnv: Record<string, string>;
  /** The manager cannot install this project without loading code from it. */
  needsProjectCode: boolean;
  fetch(job: Job): Invocation;
  /** Makes an installed tree independent of `cache`, which scripts cannot see. */
  detach?(cache: string): Promise<void>;
  /** Runs the install scripts of these packages, offline. */
  rebuild(packages: readonly string[]): [string, ...string[]];
  /** Whose scripts `rebuild` runs besides. The rest are run one by one. */
  rebuildCovers: 'dependencies' | 'workspaces' | 'everything';
  /** Whether `run x` also runs `prex` and `postx`. */
  runsHooks: boolean;
  /** Whether it refuses to run a script while the lockfile is missing. */
  needsLockToRun: boolean;
  /** The project's own lifecycle events, after those of installing proper. */
  finalEvents: readonly string[];
}
