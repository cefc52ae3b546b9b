/** An edit by a model that is now part of a change. */
export interface ModelWork {
  /** The agent's name, or the remembered fix's. */
  by: string;
  /** The tree that it was made on. */
  before: string;
  /** Without lockfiles, which are Drover's to write. */
  files: string[];
  changedLines: number;
  /** The files among these that judge a change. A text stands in for one that cannot simply be put back. */
  judges: { path: string; text?: string }[];
  /** The source files whose place in the change only the tests or the failure can show. */
  unaccounted: string[];
  /** A judge has passed it. */
  judged: boolean;
}
