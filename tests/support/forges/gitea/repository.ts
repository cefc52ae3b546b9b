import type { Files } from '../../registry.ts';
import type { TestRepository } from '../test-forge.ts';
import { type People, patiently } from './people.ts';
import { repositoryGit } from './repository-git.ts';
import { repositoryPulls } from './repository-pulls.ts';
import type { GiteaServer } from './server.ts';

const STATES = { pending: 'pending', passed: 'success', failed: 'failure' };
const WEBHOOK_EVENTS = ['push', 'pull_request', 'pull_request_review', 'status', 'workflow_run', 'workflow_job'];

export async function makeRepository(
  server: GiteaServer,
  people: People,
  path: string,
  files: Files,
  { branch = 'main', topics }: { branch?: string; topics?: string[] } = {},
): Promise<TestRepository> {
  const { boss, pat } = people;
  const [owner, name] = path.split('/');
  const api = `/repos/${path}`;
  const wanted = { name, private: true, default_branch: branch };
  const made = await boss.call<{ clone_url: string }>('POST', `/orgs/${owner}/repos`, wanted);
  const git = repositoryGit(server, path, branch, pat.token);
  if (topics) await boss.call('PUT', `${api}/topics`, { topics });
  if (Object.keys(files).length > 0) {
    await git.commit(files, { message: 'Start' });
    await patiently(/still empty/, async () => {
      if ((await pat.call<{ empty: boolean }>('GET', api)).empty) throw new Error(`${path} is still empty`);
    });
  }

  return repositoryAt(server, people, { path, branch, url: made.clone_url });
}

export function repositoryAt(
  server: GiteaServer,
  people: People,
  { path, branch, url }: Record<'path' | 'branch' | 'url', string>,
): TestRepository {
  const { boss, pat } = people;
  const api = `/repos/${path}`;
  return {
    path,
    url,
    ...repositoryGit(server, path, branch, pat.token),
    ...repositoryPulls(people, path, branch),
    deleteBranch: (name) => pat.call('DELETE', `${api}/branches/${encodeURIComponent(name)}`),
    async status(commit, context, state, description) {
      await pat.call('POST', `${api}/statuses/${commit}`, { context, state: STATES[state], description });
    },
    async protect(rule_name, { requiredChecks = [], approvals = 0, noForcePush = false, signedCommits = false }) {
      const rules = await boss.call<{ rule_name: string }[]>('GET', `${api}/branch_protections`);
      const known = rules.some((rule) => rule.rule_name === rule_name);
      if (known) await boss.call('DELETE', `${api}/branch_protections/${encodeURIComponent(rule_name)}`);
      await boss.call('POST', `${api}/branch_protections`, {
        rule_name,
        enable_push: true,
        enable_force_push: !noForcePush,
        enable_status_check: requiredChecks.length > 0,
        status_check_contexts: requiredChecks,
        required_approvals: approvals,
        block_on_rejected_reviews: approvals > 0,
        require_signed_commits: signedCommits,
      });
    },
    async release(tag, body = '') {
      await pat.call('POST', `${api}/releases`, { tag_name: tag, name: tag, body, target_commitish: branch });
    },
    async webhook(url, secret, content_type = 'json') {
      const config = { url, secret, content_type };
      await boss.call('POST', `${api}/hooks`, { type: 'gitea', active: true, events: WEBHOOK_EVENTS, config });
    },
    archive: async () => void (await boss.call('PATCH', api, { archived: true })),
  };
}
