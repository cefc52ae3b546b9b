import type { Check } from '../model/check.ts';
import type { Problem } from '../model/errors.ts';
import type { Commons } from '../model/worker.ts';

export const FORGE_KINDS = ['github', 'gitlab', 'gitea'] as const;
export type ForgeKind = (typeof FORGE_KINDS)[number];

export const MERGE_METHODS = ['squash', 'merge', 'rebase'] as const;
export type MergeMethod = (typeof MERGE_METHODS)[number];

/** Such as `acme/billing`. On GitLab it may have subgroups. */
export type RepositoryPath = string;

export interface PullRequest {
  number: number;
  /** Its page. */
  url: string;
  state: 'open' | 'closed' | 'merged';
  branch: string;
  /** The branch that it is to be merged into. */
  base: string;
  /** It may lag behind the branch for a moment after a push. */
  head: string;
  body: string;
  draft: boolean;
  labels: string[];
  /** It is in a merge queue or train, or the forge has been told to merge it and has yet to. */
  queued: boolean;
  /** The forge's own word on whether it can merge. Only ever compared with an earlier one. */
  readiness: string;
  /** `commit` is the one on the base branch that first held the whole change. */
  merged?: { commit: string; at: string };
}

export interface ForgeView {
  /** The default branch. Undefined for a repository with no commits. */
  base?: { branch: string; commit: string };
  /** The head of the branch that was asked about, where it exists. */
  head?: string;
  archived?: boolean;
  /** The branch's open pull request, or else its newest. Never one from a fork's branch of the same name. */
  pull?: PullRequest;
}

export interface WantedPullRequest {
  branch: string;
  /** The branch did not exist a moment ago, so a search for its pull request may be spared. */
  newBranch?: boolean;
  base: string;
  /** `title` and `draft` count for a new one only, as people may change them. */
  title: string;
  draft: boolean;
  body: string;
  /** These are added to whatever it has. A missing label is made. */
  labels: readonly string[];
  /** Logins, or `org/team`. */
  reviewers: readonly string[];
}

export type PullRequestEdit = { close: true } | { ready: true } | { removeLabel: string } | { body: string };

/** Only people who may write to the repository count, each with their latest word. */
export interface Reviews {
  /** Of exactly the head that was asked about. */
  approvedBy: string[];
  changesRequestedBy: string[];
}

export interface MergeRequest {
  number: number;
  /** No other commit may merge. */
  head: string;
  /** By default the first of `MERGE_METHODS` that the repository allows. */
  method?: MergeMethod;
  title: string;
  message: string;
}

export type MergeAnswer =
  | { type: 'merged' }
  /** The forge will merge it, or drop it. That is no merge yet. */
  | { type: 'queued' }
  | { type: 'moved' }
  /** The forge is still working out whether it can. */
  | { type: 'computing' }
  /** The codes are `conflict`, `review-required`, `checks-required`, `merge-method` and `merge-refused`. */
  | { type: 'refused'; problem: Problem };

/**
 * A host of pull requests. Every method is safe to repeat, and none overrides a rule of the repository, whatever the
 * token may do. They throw `ForgeBusy` where waiting helps, and a `DroverError` where it does not.
 */
export interface Forge {
  kind: ForgeKind;
  /** What the addresses of its repositories start with, without a final slash. */
  site: string;
  /** The value of the `Authorization` header for git. */
  gitAuthorization(): Promise<string>;
  /** A known `number` spares the search by branch for as long as that pull request is open. */
  inspect(repository: RepositoryPath, branch: string, number?: number): Promise<ForgeView>;
  /** Anybody's, from a fork too. */
  pull(repository: RepositoryPath, number: number): Promise<PullRequest>;
  /** Leaves the branch with one open pull request. A closed one stays closed. `notes` are on labels and reviewers. */
  ensurePullRequest(repository: RepositoryPath, wanted: WantedPullRequest): Promise<PullRequest & { notes: string[] }>;
  edit(repository: RepositoryPath, number: number, edit: PullRequestEdit): Promise<void>;
  /** Leaves Drover with one comment there on this topic, which says this. It never touches anybody else's. */
  ensureComment(repository: RepositoryPath, number: number, text: string, topic?: string): Promise<void>;
  reviews(repository: RepositoryPath, number: number, head: string): Promise<Reviews>;
  merge(repository: RepositoryPath, request: MergeRequest): Promise<MergeAnswer>;
  ci: Ci;
  directory: Directory;
}

export interface CommitStatus {
  name: string;
  state: 'pending' | 'passed' | 'failed';
  /** Up to 140 characters, which is what GitHub takes. */
  description: string;
  url?: string;
}

export interface Ci {
  /** Replaces the commit's status of that name. */
  report(repository: RepositoryPath, commit: string, status: CommitStatus): Promise<void>;
  /** One entry for each name, whatever API it comes from. A run that has no jobs yet is a pending check. */
  checks(repository: RepositoryPath, commit: string): Promise<Check[]>;
  /** What a merge into the branch needs, as names or globs. Empty where the token may not know. */
  required(repository: RepositoryPath, branch: string): Promise<string[]>;
  /** The last 2 MB of the job's log, with no escape codes but colours, or what the check says of itself where the forge has no log. */
  log(repository: RepositoryPath, check: Check): Promise<string>;
  /** Runs again, on the same commit, each of these that is `rerunnable`. `false` when the forge will not. */
  rerun(repository: RepositoryPath, checks: readonly Check[]): Promise<boolean>;
  /** Starts the jobs that skip drafts, on a forge that does not when a pull request becomes ready. */
  startAfterDraft?(repository: RepositoryPath, number: number): Promise<void>;
}

export interface ListedRepository {
  path: RepositoryPath;
  /** For git over HTTP. */
  url: string;
  topics: string[];
  archived: boolean;
  fork: boolean;
}

export interface Directory {
  /** All of an organisation, a group with its subgroups, or a user, the private ones too. */
  repositories(owner: string): Promise<ListedRepository[]>;
  /** Undefined when there is none, or the token may not see it. */
  repository(repository: RepositoryPath): Promise<ListedRepository | undefined>;
  /** On the default branch. A folder counts. */
  hasFile(repository: RepositoryPath, path: string): Promise<boolean>;
  /** The text of a file on the default branch, if it is there and small enough for the forge to give. */
  readFile(repository: RepositoryPath, path: string): Promise<string | undefined>;
  /** The newest few hundred that are published, newest first. */
  releases(repository: RepositoryPath): Promise<{ tag: string; notes: string; url: string }[]>;
  /** The open pull requests with this label. */
  labelled(repository: RepositoryPath, label: string): Promise<{ number: number; branch: string; fromFork: boolean }[]>;
  /** The head of the pull request that was merged last, whose checks show what CI does on a pull request here. */
  lastMergedHead(repository: RepositoryPath): Promise<string | undefined>;
  /** The newest published release, and its tag. */
  latestRelease(repository: RepositoryPath): Promise<{ tag: string; commit: string; url: string } | undefined>;
}

export interface ForgeOptions {
  env: NodeJS.ProcessEnv;
  /** For replies that a later run can ask about conditionally. */
  cacheDir: string;
  signal?: AbortSignal;
  /** Where machines share one pace, and know of each other's unanswered writes. The cache does that on one machine. */
  commons?: Commons;
  /** Throws to stop a write at the last moment. */
  beforeWrite?(): Promise<void>;
}

/** The forge throttles, fails or cannot be reached. A write may have taken effect all the same. */
export class ForgeBusy extends Error {
  /** When to come back, where that is known. */
  readonly until?: Date;

  constructor(message: string, until?: Date) {
    super(message);
    this.until = until;
  }
}
