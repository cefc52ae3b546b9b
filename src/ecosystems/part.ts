import type { Fence } from '../integrations/network/fence.ts';
import type { Language } from '../model/language.ts';
import type { Checkout } from '../workspace/checkout.ts';
import type { Site } from '../workspace/site.ts';
import type { Environment } from '../workspace/toolchains/toolchain.ts';
import type { Gate, Gated } from './ecosystem.ts';
import type { Updates } from './updates.ts';

/** Options for `site.run` under which a toolchain and its package manager are found. Holds no secret. */
export interface Shell {
  path: string[];
  env: Record<string, string>;
  readOnly: string[];
}

/** One project of a checkout, in one language, with the members of its workspace. Paths are relative to the checkout. */
export interface Part extends Gated {
  /** What really runs, the package manager last: `Python 3.12.1`, `uv 0.9.2`. */
  tools: string[];
  /** For a migration's own commands and an agent's, offline. */
  shell: Shell;
  /** The test gates of its workspace's members, where `gates` gives the root's in their place. */
  memberGates?(): Promise<Gate[]>;
  updates: Updates;
}

export interface Place {
  checkout: Checkout;
  site: Site;
  /** `.` for the checkout's root. */
  dir: string;
  /** A folder that only checkouts of this one commit share, for what is dear to download or compile again. */
  shared?: string;
  /** The folders to gate, for a tool that can build a part of its project. */
  scope?: readonly string[];
}

/** One language. It lasts for a run, so it can remember toolchains and the user's settings. */
export interface Adapter {
  /** Of the folders that hold one of its manifests, parents first, those that are no member of another's workspace. */
  roots(checkout: Checkout, folders: readonly string[]): Promise<string[]>;
  /** Runs none of the repository's code. A toolchain that cannot be had is the error `toolchain-missing`. */
  open(place: Place): Promise<Part>;
}

export interface AdapterOptions {
  cacheDir: string;
  /** Drover's own, for the user's toolchains and settings, and for grants. */
  env: Environment;
  /** Tells the user of a long wait, such as a toolchain's download. */
  note(text: string): void;
  /** The one that the sandbox is behind, if any. */
  fence?: Fence;
}

/** Where a part lies. */
export interface Root {
  language: Language;
  dir: string;
}

/** Every language behind one port. */
export interface Parts {
  /** The root's come first. */
  find(checkout: Checkout, languages: readonly Language[], scope?: readonly string[]): Promise<Root[]>;
  open(language: Language, place: Place): Promise<Part>;
}

export const labelOf = ({ language, dir }: Root): string => (dir === '.' ? language : `${language} in ${dir}`);
