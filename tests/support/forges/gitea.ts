import type { Files } from '../registry.ts';
import { type Call, type People, signUp } from './gitea/people.ts';
import { plant } from './gitea/plant.ts';
import { makeRepository, repositoryAt } from './gitea/repository.ts';
import { type GiteaServer, startServer } from './gitea/server.ts';
import type { TestForge, TestOrganisation, TestRepository } from './test-forge.ts';

export interface TestGitea extends TestForge {
  /** Where it really listens, without a final slash. */
  url: string;
  /** Calls the API as an administrator, for what only Gitea has. */
  admin: Call;
  adminToken: string;
  /** Where it keeps its data. */
  folder: string;
  restart(): Promise<void>;
  /** A quicker way to hundreds of repositories. */
  plant(path: string, files: Files): Promise<TestRepository>;
}

/** A real Gitea. With `rootUrl`, such as a proxy's, its clone URLs and `env` point there. */
export async function startGitea({ rootUrl }: { rootUrl?: string } = {}): Promise<TestGitea> {
  const server = await startServer(rootUrl);
  const people = await signUp(server.url).catch(async (error) => {
    await server.stop();
    throw error;
  });
  let organisations = 0;
  return {
    kind: 'gitea',
    url: server.url,
    env: { GITEA_URL: rootUrl ?? server.url, GITEA_TOKEN: people.drover.token },
    token: people.drover.token,
    reruns: false,
    admin: people.boss.call,
    adminToken: people.boss.token,
    organisation: () => makeOrganisation(server, people, `acme${++organisations}`),
    folder: server.folder,
    restart: server.restart,
    plant: async (path, files) =>
      repositoryAt(server, people, { path, branch: 'main', url: await plant(server, people, path, files) }),
    stop: server.stop,
  };
}

/** Everybody is in its team `writers`. */
async function makeOrganisation(server: GiteaServer, people: People, name: string): Promise<TestOrganisation> {
  const { call } = people.boss;
  await call('POST', '/orgs', { username: name });
  const units = ['repo.code', 'repo.issues', 'repo.pulls', 'repo.releases', 'repo.actions'];
  const writers = { name: 'writers', permission: 'write', includes_all_repositories: true, units };
  const team = await call<{ id: number }>('POST', `/orgs/${name}/teams`, writers);
  for (const member of ['drover', 'pat', 'sam']) await call('PUT', `/teams/${team.id}/members/${member}`);
  return { name, repo: (repo, files, options) => makeRepository(server, people, `${name}/${repo}`, files, options) };
}
