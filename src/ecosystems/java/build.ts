import type { Checkout } from '../../workspace/checkout.ts';
import type { Site } from '../../workspace/site.ts';
import type { AdapterOptions, Shell } from '../part.ts';
import type { Remote } from './registry/upstreams.ts';
import type { Jdk } from './toolchain/jdks.ts';

/** Where a version is written. */
export interface Spot {
  file: string;
  start: number;
  /** The property or variable that holds it. */
  variable?: string;
}

/** One mention of a dependency together with its version. */
export interface Declaration {
  name: string;
  version: string;
  file: string;
  /** Nothing where the version is put together from pieces. */
  spot?: Spot;
  /** The module that it holds for. Nothing where it may be any. */
  module?: string;
  /** It shapes the build and is on no class path, as a parent POM does. */
  shapesBuild?: boolean;
  fixed?: string;
}

/** What the build files say, read without running them. */
export interface Model {
  manifests: string[];
  declarations: Declaration[];
  repositories: Remote[];
  /** By name, the versions that lockfiles hold. */
  locked?: Map<string, string>;
}

export interface BuildRequest {
  options: AdapterOptions;
  checkout: Checkout;
  site: Site;
  dir: string;
  /** This part's folder, relative to the site's scratch folder. */
  home: string;
  /** The gateway's address for this part. */
  mirror: string;
  scope?: readonly string[];
}

/**
 * What differs between Maven and Gradle. Code inside each of them obeys these variables:
 * `DROVER_RUN`, a folder for the journal and the reports; `DROVER_ONLINE`; `DROVER_DOWNLOAD`, which stops tests from
 * running; and `DROVER_TEST_JVM`, options for the tests' JVM, one a line. Maven's also obeys `DROVER_MODULES`.
 */
export interface Build {
  tools: string[];
  /** The folders of the modules that are gated, where not all are. */
  modules?: string[];
  /** The one that runs the tests. */
  jdk: Jdk;
  shell: Shell;
  /** The folder of downloads, which other checkouts of this commit may start from. */
  cache: string;
  /** The address that the tool itself has for Maven Central. */
  central: string;
  /** That, and the addresses of the other repositories that it asks unbidden. */
  builtIn: string[];
  commands: { build: string; test: string };
  download: [string, ...string[]];
  /** The download does all that the build gate does. */
  downloadCompiles: boolean;
  /** The download that a migration's own command needs beyond that. */
  downloadFor(command: string): [string, ...string[]] | undefined;
  /** The download that also writes the lockfiles, if there are any. */
  relock(names: readonly string[]): [string, ...string[]] | undefined;
  read(): Promise<Model>;
}
