import type { Finding } from '../model/finding.ts';

/** One version of a package. */
export interface Release {
  name: string;
  version: string;
  /** Ranges by name, optional ones included. */
  dependencies: Record<string, string>;
  /** The range of Node that it says it runs on. */
  engine?: string;
}

/** Why a package is installed. */
export interface Need {
  range: string;
  /** Absent where the repository itself asks for the package. */
  by?: Installed;
  /** Set where the repository passes the need on to those who install it: as a package, and not for development. */
  shipped?: boolean;
}

/** All the copies of one version that the project can reach. */
export interface Installed extends Release {
  /** Relative to the checkout. Empty under Yarn's Plug'n'Play. */
  dirs: string[];
  neededBy: Need[];
}

export interface PackageFile {
  /** Relative to the package. */
  path: string;
  text: string;
}

export type DependencyChange =
  /** To the newest version that each range allows. Only a lockfile can record this. */
  | { how: 'update'; name: string }
  /** In each of the project's manifests whose range is `from`. */
  | { how: 'move'; name: string; from: string; to: string }
  /** Whatever its dependents ask for, or only those named in `under`. */
  | { how: 'override'; name: string; to: string; under?: string[] };

/** What a rule can ask of a project's package manager. None of it runs a package's code. */
export interface Dependencies {
  manager: { name: string; version: string };
  /** The lockfile that is installed from, where the repository has one. */
  lockfile: string | undefined;
  /** The root's manifest, and those of its workspaces. */
  manifests(): Promise<string[]>;
  /** Empty until the dependencies are installed. */
  installed(): Promise<Installed[]>;
  /** What the user's registry has, oldest first and without prereleases. */
  releases(name: string): Promise<Release[]>;
  /** The JavaScript and the manifest of a package: from the checkout where it is installed, and otherwise from the registry. */
  sources(release: Release | Installed): AsyncIterable<PackageFile>;
  /**
   * Edits the manifests, and has the manager that installs the project write the lockfile, if there is one.
   * With no changes, that alone makes the lockfile acceptable to it.
   */
  change(changes: readonly DependencyChange[]): Promise<Finding[]>;
}
