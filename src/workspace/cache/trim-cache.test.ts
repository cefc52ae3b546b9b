import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { chmod, lutimes, mkdir, mkdtemp, realpath, rm, symlink, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { openWorkFolders } from '../work-folders.ts';
import { SHELVES } from './entries.ts';
import { markUsed } from './removal-lock.ts';
import { type CacheLimits, trimCache } from './trim-cache.ts';

const SIZE = 256 * 1024;
const [OLD_MIRROR, NEW_MIRROR] = [`mirrors/${'a'.repeat(32)}.git`, `mirrors/${'b'.repeat(32)}.git`];
const [NODE, NPM, REPLY] = ['node/official/20.1.0', 'packages/npm', `forge-replies/${'c'.repeat(64)}`];
const OWNERS = {
  isDead: (owner: string) => owner.endsWith('dead'),
  isElsewhere: (owner: string) => owner.endsWith('elsewhere'),
};

const daysAgo = (days: number): Date => new Date(Date.now() - days * 24 * 3600_000);

/** Each entry was last used that many days ago. */
async function cacheWith(entries: Record<string, number>) {
  const cache = await realpath(await mkdtemp(join(tmpdir(), 'drover-gc-')));
  onTestFinished(() => rm(cache, { recursive: true }));
  for (const [entry, days] of Object.entries(entries)) {
    const file = join(cache, entry, entry === REPLY ? '' : 'file');
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, Buffer.alloc(SIZE, 1));
    for (const path of [file, join(cache, entry)]) await utimes(path, daysAgo(days), daysAgo(days));
  }
  async function trim(limits: Partial<CacheLimits>) {
    const result = await trimCache(cache, { maxBytes: Infinity, days: 30, home: '/nowhere', ...OWNERS, ...limits });
    return { ...result, gone: result.removed.map(({ path }) => relative(cache, path)) };
  }
  return { cache, trim, left: () => Object.keys(entries).filter((entry) => existsSync(join(cache, entry))) };
}

test('what is too old goes, and then the least recently used until the rest fits', async () => {
  const { cache, trim, left } = await cacheWith({
    [OLD_MIRROR]: 40,
    [NODE]: 50,
    [NPM]: 5,
    [NEW_MIRROR]: 3,
    [REPLY]: 1,
  });
  await utimes(join(cache, NODE, 'file'), daysAgo(2), daysAgo(50));
  const foreseen = await trim({ maxBytes: 2.5 * SIZE, dryRun: true });
  expect([foreseen.gone, left().length]).toEqual([[OLD_MIRROR, NPM, NEW_MIRROR], 5]);
  expect((await trim({})).gone).toEqual([OLD_MIRROR]);
  expect(await trim({ maxBytes: 2.5 * SIZE })).toMatchObject({
    gone: [NPM, NEW_MIRROR],
    bytesLeft: foreseen.bytesLeft,
  });
  expect([left(), readdirSync(join(cache, 'mirrors'))]).toEqual([[NODE, REPLY], []]);
});

test('a run keeps its toolchains, package caches and recent mirrors, until it ends', async () => {
  const { cache, trim, left } = await cacheWith({
    [OLD_MIRROR]: 40,
    [NEW_MIRROR]: 40,
    [NODE]: 40,
    [NPM]: 40,
    [REPLY]: 0,
  });
  const folders = await openWorkFolders(cache, { owner: '1@1@here', ...OWNERS });
  markUsed(cache, join(cache, NEW_MIRROR));
  const during = await trim({ maxBytes: 0 });
  expect([left(), during.bytesInUse, existsSync(folders.drafts)]).toEqual([
    [NEW_MIRROR, NODE, NPM],
    during.bytesLeft,
    true,
  ]);
  await folders.remove();
  await trim({ maxBytes: 0 });
  expect(left()).toEqual([]);
});

test("the work folders of dead processes go, and another machine's only after a day of silence", async () => {
  const [dead, silent, beating] = [
    'work/0000000a_1@1@dead',
    'work/0000000b_1@1@elsewhere',
    'work/0000000c_2@1@elsewhere',
  ];
  const { trim, left } = await cacheWith({ [dead]: 0, [silent]: 2, [beating]: 0.5, [NODE]: 40 });
  await trim({});
  expect(left()).toEqual([beating, NODE]);
});

test("nothing goes that is not Drover's, lies behind a link or holds the home", async () => {
  const others = ['bin/tool', 'go/src', 'programs/editor', 'packages/mine', 'work/report', 'mirrors/own.git', 'photos'];
  const { cache, trim, left } = await cacheWith(Object.fromEntries([...others, NPM, NODE].map((entry) => [entry, 99])));
  await symlink(join(cache, 'photos'), join(cache, NODE, 'link'));
  await lutimes(join(cache, NODE, 'link'), daysAgo(99), daysAgo(99));
  await chmod(join(cache, NODE), 0o555);
  await trim({ maxBytes: 0, home: join(cache, NPM, 'home') });
  expect([left(), existsSync(join(cache, 'photos/file'))]).toEqual([[...others, NPM], true]);
});

test("names that only look like Drover's stay, and so does a link in an entry's place", async () => {
  const own = [
    ...[`bin/${'a'.repeat(16)}`, `maven-extension/${'a'.repeat(16)}`, `graphs/${'a'.repeat(40)}`],
    ...[`rust/${'a'.repeat(12)}`, `go/modules/${'a'.repeat(12)}`, 'go/standard/1.25rc1'],
    ...['node/conda-forge/24.1.0', `packages/yarn4-${'a'.repeat(16)}`, `forge-replies/${randomUUID()}.draft`],
    `mirrors/.discarded-${randomUUID()}`,
  ];
  const others = [
    ...['bin', 'graphs', 'rust', 'go/modules'].map((folder) => `${folder}/20240131`),
    ...['node/official/notes-2024', 'go/standard/chapter1', 'packages/yarnpkg-2', 'forge-replies/letter.draft'],
    '.discarded-ideas',
  ];
  const { cache, trim, left } = await cacheWith(Object.fromEntries([...own, ...others].map((entry) => [entry, 99])));
  await symlink(join(cache, 'bin/20240131'), join(cache, NPM));
  await trim({ maxBytes: 0 });
  expect([left(), existsSync(join(cache, NPM))]).toEqual([others, true]);
});

test('a run that starts during a removal waits for it, and a killed gc holds up nobody', async () => {
  const { cache, trim, left } = await cacheWith({ [NODE]: 40 });
  const lock = join(cache, 'removing');
  await writeFile(lock, '');
  const finishing = execa('sh', ['-c', 'sleep 0.1; rm "$0"', lock]);
  await (await openWorkFolders(cache, { owner: '1@1@here', ...OWNERS })).remove();
  expect(existsSync(lock)).toBe(false);
  await finishing;

  await writeFile(lock, '');
  await utimes(lock, daysAgo(1), daysAgo(1));
  await trim({});
  expect([left(), existsSync(lock)]).toEqual([[], false]);
});

test('every folder that the source makes in the cache is known to gc', () => {
  const source = fileURLToPath(new URL('../..', import.meta.url));
  const files = readdirSync(source, { recursive: true, encoding: 'utf8' }).filter((file) =>
    /(?<!\.test)\.ts$/.test(file),
  );
  const made = files.flatMap((file) =>
    [...readFileSync(join(source, file), 'utf8').matchAll(/\(\s*(?:options\.)?cacheDir(?:\(\))?,\s*'([^']+)'/g)].map(
      ([, name = '']) => name,
    ),
  );
  // These clear themselves.
  const known = ['tmp', 'forge-writes', 'forge-attempts'];
  const isShelved = (name: string): boolean =>
    SHELVES.some(
      ({ folder, names }) =>
        `${folder}/`.startsWith(`${name}/`) || (join(folder) === dirname(name) && names.test(relative(folder, name))),
    );
  expect(made).toContain('forge-replies');
  expect(made.filter((name) => !known.includes(name) && !isShelved(name))).toEqual([]);
});
