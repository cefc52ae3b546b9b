import type { ForgeKind } from '../forges/forge.ts';
import type { Hosted } from '../forges/hosts.ts';
import { inspect } from '../forges/local/inspect.ts';
import { DroverError } from '../model/errors.ts';
import { succeeds } from '../workspace/git.ts';
import type { Mirror } from '../workspace/mirror.ts';

/** What a person or a caller names. */
interface Named {
  branch?: string;
  /** A missing `branch` stands for the default one. */
  orDefault?: boolean;
  /** It may be abbreviated. */
  commit?: string;
  /** A branch or a whole hash. */
  base?: string;
  /** `provider` says under which ref it lies, where no forge can be asked. */
  pull?: { number: number; provider?: ForgeKind };
}

/** Commits that are in the mirror. */
export interface Located {
  branch: string;
  commit: string;
  /** What `commit` is proposed for. */
  base?: string;
  /** The pull request's head, where `commit` is that or its trial merge, and so not out of date. */
  pullHead?: string;
}

const WHOLE_HASH = /^([\da-f]{40}|[\da-f]{64})$/i;

function refuse(message: string, next?: string): never {
  throw new DroverError('bad-target', message, next);
}

export async function locateCommits(mirror: Mirror, named: Named, hosted?: Hosted): Promise<Located> {
  const { source } = mirror;
  const pull = named.pull && (await hosted?.forge.pull(hosted.repository, named.pull.number));
  const given = named.base ?? pull?.base;
  // A clone in CI often has no default branch, and needs none once both commits are named.
  const isNamed = given !== undefined && WHOLE_HASH.test(named.commit ?? '');
  const { base: main, head } = isNamed
    ? {}
    : await inspect(source, named.branch ?? '', undefined, (args) => mirror.transfer(args));
  const branch = pull?.branch ?? (head || !named.orDefault ? named.branch : undefined) ?? main?.branch ?? 'main';
  const commit = await commitOf(mirror, named.commit, async () => {
    if (named.pull) return pull?.head ?? headOfPull(mirror, named.pull);
    if (!main) refuse(`${source} has no commits.`);
    return head ?? (branch === main.branch ? main.commit : refuse(`${source} has no branch ${branch}.`));
  });
  if (given === undefined && !named.pull) return { branch, commit };

  // With no forge to ask, the branch that was named may be the pull request's own or its base.
  const tips = given === undefined ? [head, main?.commit] : [await tipOf(mirror, given)];
  for (const base of tips.flatMap((tip) => tip ?? [])) {
    await mirror.fetch(base);
    if (await mirror.contains(base, commit)) continue;
    const isCurrent = pull && (await mirror.holdsAny(commit, [pull.head]));
    return { branch, commit, base, pullHead: isCurrent ? pull.head : undefined };
  }
  return refuse(`${given ?? main?.branch ?? source} already holds ${commit.slice(0, 10)}, so nothing is proposed.`);
}

async function commitOf(mirror: Mirror, given: string | undefined, tip: () => Promise<string>): Promise<string> {
  const isWhole = given !== undefined && WHOLE_HASH.test(given);
  const fetched = isWhole ? given.toLowerCase() : await tip();
  await mirror.fetch(fetched);
  if (given === undefined || isWhole) return fetched;
  const parse = mirror.git(['rev-parse', '--quiet', '--verify', '--end-of-options', `${given}^{commit}`]);
  return (await succeeds(parse)) ? parse : refuse(`The branch holds no commit ${given}.`, 'Give the whole hash.');
}

/** What the first of these refs that exists points at. */
async function firstOf(mirror: Mirror, refs: readonly string[]): Promise<string | undefined> {
  const lines = (await mirror.transfer(['ls-remote', '--', mirror.source, ...refs])).split('\n');
  const [found] = refs.flatMap((ref) => lines.filter((line) => line.endsWith(`\t${ref}`)));
  return found?.split('\t')[0];
}

async function tipOf(mirror: Mirror, name: string): Promise<string> {
  if (WHOLE_HASH.test(name)) return name.toLowerCase();
  const tip = await firstOf(mirror, [`refs/heads/${name}`, `refs/remotes/${name}`]);
  return tip ?? refuse(`${mirror.source} has no branch ${name}.`);
}

async function headOfPull(mirror: Mirror, { number, provider }: NonNullable<Named['pull']>): Promise<string> {
  const refs = [`refs/pull/${number}/head`, `refs/merge-requests/${number}/head`];
  const head = await firstOf(mirror, provider === 'gitlab' ? refs.reverse() : refs);
  return head ?? refuse(`${mirror.source} has no pull request ${number}.`);
}
