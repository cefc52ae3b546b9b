import { z } from 'zod';
import type { ForgeKind } from '../forges/forge.ts';
import { checked, text } from './options.ts';

interface ForgeTargets {
  /** An organisation, a user, or a group with its subgroups. */
  org: string;
  /** A glob of repositories' names. All by default. */
  glob?: string;
  /** A repository must have every topic, and every file on its default branch. */
  topic?: string | readonly string[];
  file?: string | readonly string[];
}

const some = z.union([text, z.array(text)]).optional();
const schema = z.strictObject({ org: text, glob: text.optional(), topic: some, file: some });

/** The target that the command line would take. The forge is asked at the start of each run. */
function targetsOn(kind: ForgeKind, search: ForgeTargets): string[] {
  checked(`${kind}(…)`, schema, search);
  const filters = (['topic', 'file'] as const).flatMap((name) =>
    [search[name] ?? []].flat().map((value) => `${name}=${encodeURIComponent(value)}`),
  );
  return [`${kind}:${search.org}/${search.glob ?? '**'}${filters.length > 0 ? `?${filters.join('&')}` : ''}`];
}

/** Targets from a search of GitHub. */
export const github = (search: ForgeTargets): string[] => targetsOn('github', search);
/** Targets from a search of GitLab. */
export const gitlab = (search: ForgeTargets): string[] => targetsOn('gitlab', search);
/** Targets from a search of Gitea. */
export const gitea = (search: ForgeTargets): string[] => targetsOn('gitea', search);
