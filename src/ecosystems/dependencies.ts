/** What a rule can ask of a project's package manager. */
export interface Dependencies {
  manager: { name: string; version: string };
  /** The lockfile that is installed from, where the repository has one. */
  lockfile: string | undefined;
}
