export interface NodeToolchain {
  /** Exact, with no `v`. */
  version: string;
  /** Holds `bin/node`, and usually `lib/node_modules/npm` and `include/`. */
  home: string;
  /** Where it came from: `nvm`, `PATH`, `conda-forge` and so on. */
  source: string;
}

export type Environment = Readonly<Record<string, string | undefined>>;

/** Somewhere that Node can be downloaded from. */
export interface NodeSource {
  name: string;
  versions(): Promise<string[]>;
  /** Creates `home`, which is never moved afterwards. Rejects unless the download matches its published hash. */
  install(version: string, home: string): Promise<void>;
}
