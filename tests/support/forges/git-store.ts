import { execFile, spawn } from 'node:child_process';
import { chmod, cp, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { type Files, writeFiles } from '../registry.ts';

/** A reason to refuse a push over HTTP. The helpers below are people with every right, and pass. */
export interface PushRule {
  refuse: 'force-push' | 'unsigned' | 'paths' | 'deletion' | 'any';
  /** A shell pattern for the branch. By default every branch. */
  branch?: string;
  /** For `paths`: a git pathspec, such as `.github/workflows`. */
  paths?: string;
  /** The pusher sees it after `remote:`. `{ref}` and `{path}` are filled in. */
  message: string;
}

export type MergeResult = { commit: string } | { conflict: true };

export interface StoredRepository {
  /** The bare repository. */
  dir: string;
  /** Its output, trimmed. */
  git(...args: string[]): Promise<string>;
  /** A commit by a person. A branch that does not exist starts from the default one. */
  commit(files: Files, options?: { branch?: string; message?: string }): Promise<string>;
  /** Of the default branch, unless told. It starts no process. */
  head(branch?: string): Promise<string | undefined>;
  deleteBranch(branch: string): Promise<void>;
  /** Whether these two commits or branches would conflict. */
  conflicts(base: string, head: string): Promise<boolean>;
  /** Merges a commit into the branch `base`. */
  merge(base: string, head: string, method: 'squash' | 'merge' | 'rebase', message: string): Promise<MergeResult>;
  /** Adds a rule, and returns what lifts it. */
  refuse(rule: PushRule): Promise<() => Promise<void>>;
}

interface GitStoreOptions {
  /** `true` lets in, `false` is a 401, and a status with a message refuses in the forge's own words. */
  authorize(request: { user: string; password: string; path: string; push: boolean }): Verdict | Promise<Verdict>;
  /** Runs after a push over HTTP, before the pusher hears that it is done. */
  pushed?(path: string): void | Promise<void>;
}

type Verdict = boolean | { status: number; message: string };

export interface GitStore {
  /** Served at `/<path>.git`, and without the `.git`. With no files it is empty. */
  create(path: string, files: Files, branch?: string): Promise<StoredRepository>;
  /** The same commits under another path, with no process started. */
  copy(from: string, path: string): Promise<StoredRepository>;
  /** Answers a request of git's smart protocol. For any other it returns false and does nothing. */
  handle(request: IncomingMessage, response: ServerResponse): boolean;
  close(): Promise<void>;
}

const ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Pat',
  GIT_AUTHOR_EMAIL: 'pat@example.com',
  GIT_COMMITTER_NAME: 'Pat',
  GIT_COMMITTER_EMAIL: 'pat@example.com',
};

const CONFIG = `[core]
bare = true
[http]
receivepack = true
[uploadpack]
allowFilter = true
allowAnySHA1InWant = true
[receive]
autogc = false
denyDeleteCurrent = refuse
[gc]
auto = 0
`;

const SMART = /^\/(.+?)(?:\.git)?\/(info\/refs|git-upload-pack|git-receive-pack)$/;

/** Real bare repositories, served by git itself. */
export async function gitStore({ authorize, pushed }: GitStoreOptions): Promise<GitStore> {
  const root = await mkdtemp(join(tmpdir(), 'drover-git-store-'));
  const dirOf = (path: string): string => join(root, `${path}.git`);
  const branches = new Map<string, string>();

  async function answer(request: IncomingMessage, response: ServerResponse, url: URL): Promise<void> {
    const [, path = '', service] = SMART.exec(decodeURIComponent(url.pathname)) ?? [];
    const push = service === 'git-receive-pack' || url.searchParams.get('service') === 'git-receive-pack';
    const basic = /^Basic (.+)$/i.exec(request.headers.authorization ?? '')?.[1];
    const [user = '', ...password] = Buffer.from(basic ?? '', 'base64')
      .toString()
      .split(':');
    const verdict = basic !== undefined && (await authorize({ user, password: password.join(':'), path, push }));
    if (verdict === false) return void response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    if (verdict !== true || !branches.has(path)) {
      const { status, message } = verdict === true ? { status: 404, message: 'Repository not found.' } : verdict;
      return void response.writeHead(status, { 'content-type': 'text/plain' }).end(message);
    }
    const output = await backend(request, {
      GIT_PROJECT_ROOT: root,
      PATH_INFO: `/${path}.git/${service}`,
      QUERY_STRING: url.search.slice(1),
      REMOTE_USER: user,
    });
    if (service === 'git-receive-pack') await pushed?.(path);
    const split = output.indexOf('\r\n\r\n');
    const lines = output.subarray(0, split).toString().split('\r\n');
    const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
    response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(split + 4));
  }

  return {
    async create(path, files, branch = 'main') {
      const dir = dirOf(path);
      await writeFiles(dir, { HEAD: `ref: refs/heads/${branch}\n`, config: CONFIG });
      await Promise.all(['objects', 'refs'].map((folder) => mkdir(join(dir, folder))));
      branches.set(path, branch);
      const repository = stored(dir, branch);
      if (Object.keys(files).length > 0) await repository.commit(files, { message: 'Start' });
      return repository;
    },
    async copy(from, path) {
      const [dir, branch] = [dirOf(path), branches.get(from) ?? 'main'];
      await writeFiles(dir, {
        HEAD: `ref: refs/heads/${branch}\n`,
        config: CONFIG,
        'objects/info/alternates': `${join(dirOf(from), 'objects')}\n`,
      });
      await cp(join(dirOf(from), 'refs'), join(dir, 'refs'), { recursive: true });
      branches.set(path, branch);
      return stored(dir, branch);
    },
    handle(request, response) {
      const url = new URL(request.url ?? '', 'http://localhost');
      if (!SMART.test(url.pathname)) return false;
      answer(request, response, url).catch((error) => response.destroy(error));
      return true;
    },
    close: () => rm(root, { recursive: true, force: true, maxRetries: 3 }),
  };
}

function backend(request: IncomingMessage, env: Record<string, string>): Promise<Buffer> {
  const child = spawn('git', ['http-backend'], {
    stdio: ['pipe', 'pipe', 'ignore'],
    env: {
      ...ENV,
      ...env,
      GIT_HTTP_EXPORT_ALL: '1',
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
      GIT_PROTOCOL: request.headers['git-protocol'] as string | undefined,
    },
  });
  // A client that is killed half-way must not leave git waiting for the rest.
  request.on('close', () => child.stdin.end());
  request.pipe(child.stdin).on('error', () => {});
  const chunks: Buffer[] = [];
  child.stdout.on('data', (chunk) => chunks.push(chunk));
  return new Promise((resolve, reject) => child.on('error', reject).on('close', () => resolve(Buffer.concat(chunks))));
}

async function run(cwd: string, args: string[], env: Record<string, string> = {}): Promise<string> {
  const { stdout } = await promisify(execFile)('git', args, { cwd, env: { ...ENV, ...env }, maxBuffer: 1e8 });
  return stdout.trim();
}

function stored(dir: string, defaultBranch: string): StoredRepository {
  const git = (...args: string[]): Promise<string> => run(dir, args);
  const rules = new Set<PushRule>();
  let last: Promise<unknown> = Promise.resolve();

  /** One change at a time, each with a folder of its own. */
  function inTurn<Result>(work: (scratch: string) => Promise<Result>): Promise<Result> {
    const turn = last.then(async () => {
      const scratch = await mkdtemp(join(dirname(dir), '.scratch-'));
      return work(scratch).finally(() => rm(scratch, { recursive: true, force: true }));
    });
    last = turn.catch(() => {});
    return turn;
  }

  // Nothing here packs refs, so each is a file.
  const head = (branch = defaultBranch): Promise<string | undefined> =>
    readFile(join(dir, 'refs/heads', branch), 'utf8').then(
      (text) => text.trim(),
      () => undefined,
    );

  const mergedTree = (base: string, other: string): Promise<string | undefined> =>
    git('merge-tree', '--write-tree', base, other).catch((error) => {
      if (error.code !== 1 || !error.stdout) throw error;
      return undefined;
    });

  async function rebased(scratch: string, onto: string, commit: string): Promise<string | undefined> {
    await git('worktree', 'add', '-q', '--detach', scratch, commit);
    const env = { GIT_COMMITTER_NAME: 'Forge' };
    const result = await run(scratch, ['rebase', '--force-rebase', onto], env).then(
      () => run(scratch, ['rev-parse', 'HEAD']),
      () => undefined,
    );
    await git('worktree', 'remove', '--force', scratch);
    return result;
  }

  async function writeHook(): Promise<void> {
    await writeFiles(dir, { 'hooks/pre-receive': hookFor([...rules]) });
    await chmod(join(dir, 'hooks/pre-receive'), 0o755);
  }

  return {
    dir,
    git,
    head,
    commit: (files, { branch = defaultBranch, message = 'Change something' } = {}) =>
      inTurn(async (scratch) => {
        const own = await head(branch);
        const parent = own ?? (await head());
        const tree = join(scratch, 'tree');
        await mkdir(tree);
        await writeFiles(tree, files);
        const env = { GIT_DIR: dir, GIT_WORK_TREE: tree, GIT_INDEX_FILE: join(scratch, 'index') };
        if (parent) await run(tree, ['read-tree', parent], env);
        await run(tree, ['update-index', '--add', '--replace', '--', ...Object.keys(files)], env);
        const parents = parent ? ['-p', parent] : [];
        const commit = await git('commit-tree', await run(tree, ['write-tree'], env), ...parents, '-m', message);
        await git('update-ref', `refs/heads/${branch}`, commit, own ?? '');
        return commit;
      }),
    deleteBranch: async (branch) => void (await git('update-ref', '-d', `refs/heads/${branch}`)),
    conflicts: async (base, other) => (await mergedTree(base, other)) === undefined,
    merge: (base, other, method, message) =>
      inTurn(async (scratch) => {
        const onto = await head(base);
        if (!onto) throw new Error(`There is no branch ${base}.`);
        const tree = await mergedTree(onto, other);
        if (!tree) return { conflict: true };
        await writeFile(join(scratch, 'message'), `${message}\n`);
        const parents = method === 'merge' ? ['-p', onto, '-p', other] : ['-p', onto];
        const commit =
          method === 'rebase'
            ? await rebased(join(scratch, 'tree'), onto, other)
            : await git('commit-tree', tree, ...parents, '-F', join(scratch, 'message'));
        if (!commit) return { conflict: true };
        await git('update-ref', `refs/heads/${base}`, commit, onto);
        return { commit };
      }),
    async refuse(rule) {
      rules.add(rule);
      await writeHook();
      return async () => {
        rules.delete(rule);
        await writeHook();
      };
    },
  };
}

function hookFor(rules: PushRule[]): string {
  const quote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
  const checks = rules.map(({ refuse, branch = '*', paths = '.', message }) => {
    const broken = {
      any: 'true',
      deletion: '[ $new = $none ]',
      'force-push': '[ $old != $none ] && [ $new != $none ] && ! git merge-base --is-ancestor $old $new',
      unsigned: `[ -n "$(for c in $added; do git cat-file commit $c | grep -q '^gpgsig' || echo $c; done)" ]`,
      paths: `path=$(for c in $added; do git diff-tree -r -c --root --no-commit-id --name-only $c -- ${quote(paths)}; done | head -n 1) && [ -n "$path" ]`,
    }[refuse];
    const said = quote(message).replaceAll('{ref}', `'"$ref"'`).replaceAll('{path}', `'"$path"'`);
    const pattern = branch.split('*').map(quote).join('*');
    return `case $ref in refs/heads/${pattern}) if ${broken}; then printf '%s\\n' ${said} >&2; exit 1; fi;; esac`;
  });
  return `#!/bin/sh
none=${'0'.repeat(40)}
while read old new ref; do
added=$([ $new = $none ] || git rev-list $new --not --branches)
${checks.join('\n')}
done
exit 0
`;
}
