import { join } from 'node:path';

/** An `app.ini` for a server that keeps all it has in `folder`, calls only loopback, and spends no time on durability. */
export function settings(folder: string, port: number, rootUrl: string): string {
  const sections = {
    server: {
      HTTP_ADDR: '127.0.0.1',
      HTTP_PORT: port,
      ROOT_URL: rootUrl,
      LOCAL_ROOT_URL: `http://127.0.0.1:${port}/`,
      OFFLINE_MODE: true,
      DISABLE_SSH: true,
      LFS_START_SERVER: false,
    },
    database: {
      DB_TYPE: 'sqlite3',
      PATH: join(folder, 'gitea.db'),
      SQLITE_JOURNAL_MODE: 'WAL',
      SQLITE_TIMEOUT: 30_000,
    },
    // Actions are opt-in, as a workflow with no runner would stay pending for ever.
    repository: {
      ROOT: join(folder, 'repositories'),
      DEFAULT_REPO_UNITS: 'repo.code,repo.releases,repo.issues,repo.pulls',
    },
    'repository.signing': { SIGNING_KEY: 'none' },
    'git.config': { 'core.fsync': 'none', 'gc.auto': 0, 'receive.autogc': false },
    security: { INSTALL_LOCK: true, PASSWORD_HASH_ALGO: 'pbkdf2$1$16' },
    service: { DISABLE_REGISTRATION: true },
    webhook: { ALLOWED_HOST_LIST: 'loopback' },
    queue: { TYPE: 'channel' },
    indexer: { ISSUE_INDEXER_TYPE: 'db' },
    picture: { DISABLE_GRAVATAR: true, ENABLE_FEDERATED_AVATAR: false },
    log: { MODE: 'console', LEVEL: 'Error', 'logger.router.MODE': '' },
    ...Object.fromEntries(
      ['cron', 'cron.update_checker', 'mailer', 'mirror', 'packages', 'federation', 'oauth2'].map((name) => [
        name,
        { ENABLED: false },
      ]),
    ),
  };
  return Object.entries(sections)
    .flatMap(([name, values]) => [`[${name}]`, ...Object.entries(values).map(([key, value]) => `${key} = ${value}`)])
    .join('\n');
}
