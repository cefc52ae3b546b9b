import { existsSync } from 'node:fs';
import { join } from 'node:path';
import semver from 'semver';
import { DroverError, messageOf } from '../../../../model/errors.ts';
import type { Finding } from '../../../../model/finding.ts';
import { clearInside, readTextInside, writeInside } from '../../../checkout-files.ts';
import { type Fetched, fetchPackages, type Request } from '../fetch-packages.ts';
import { formatOf, npmThatWrites } from '../manager-version.ts';
import { checkedInCache } from '../managers/yarn-modern.ts';
import { hasNothingToInstall, membersOf, moduleFolders } from '../project.ts';
import { driverFor, type Session } from '../session.ts';
import { churn, FEW_PACKAGES, listOf } from './churn.ts';
import { forgetting } from './forget.ts';
import { type LockGraph, readLockGraph } from './graph.ts';
import { dropNewAddresses, hostsIn, restoreAddresses } from './hosts.ts';
import { restoreLayout } from './layout.ts';
import { staleLockfiles } from './stale.ts';

/** What a repair asks for, beyond agreement with the manifests. */
interface Mending {
  updated: readonly string[];
  overridden: readonly string[];
}

export async function refreshLockfile(session: Session, mending?: Mending): Promise<Finding[]> {
  const { site, project, choice } = session;
  const file = choice.lockfile;
  const original = file && (await readTextInside(site.dir, file));
  if (!file || original === undefined) return staleLockfiles(session);
  const before = graphOf(file, original);
  if (hasNothingToInstall(project) && before.packages.size === 0) return staleLockfiles(session);

  const meant = [...(mending?.updated ?? []), ...(mending?.overridden ?? [])];
  const { result, lock, route } = await resolveAgain(mending ? session : await withWriterFor(session, original), {
    goal: 'lockfile',
    lock: choice.name === 'pnpm' ? original : forgetting(file, original, meant),
    updated: mending?.updated,
    format: choice.name === 'npm' && (formatOf(original) ?? 1) <= 1 ? 1 : undefined,
  });
  if (result.exitCode !== 0 || lock === undefined) {
    const cause = result.endedBy ?? result.output.trim().split('\n').slice(0, 12).join('\n');
    throw cannotRefresh(file, `${choice.name} failed: ${cause}`);
  }
  const settings = { ...route.user.settings, ...route.project };
  const isFromMainRegistry = (path: string): boolean => !(`${path.split(/\/|%2f/i)[0]}:registry` in settings);
  const addressed = restoreAddresses(original, restoreLayout(original, lock), isFromMainRegistry);
  const refreshed = restoreLayout(original, dropNewAddresses(original, addressed));
  if (refreshed === original) return staleLockfiles(session);
  await writeInside(site.dir, file, refreshed);

  const findings: Finding[] = [];
  const report = (code: string, risk: 2 | 3, message: string): number => findings.push({ code, file, risk, message });
  if (formatOf(refreshed) !== formatOf(original)) {
    report('lockfile-format', 3, `${file} went from format ${formatOf(original) ?? 1} to ${formatOf(refreshed)}.`);
  }
  const known = hostsIn(original);
  const gained = hostsIn(refreshed).filter((host) => !known.includes(host));
  if (gained.length > 0) report('lockfile-hosts', 3, `${file} now downloads from ${gained.join(', ')}.`);
  const moved = churn(before, graphOf(file, refreshed), membersOf(project), meant);
  if (moved.length > 0) {
    report('lockfile-churn', moved.length > FEW_PACKAGES ? 3 : 2, `${file} also changes ${listOf(moved)}.`);
  }
  const archives = choice.name === 'yarn' && (checkedInCache(session) ?? session.rc.yarnrc['yarn-offline-mirror']);
  if (archives)
    report('checked-in-cache', 3, `${archives} lacks the new packages: run \`yarn install\` and commit them.`);
  return [...findings, ...(await staleLockfiles(session))];
}

/** npm 6 changes the least in its own format, but it would undo an override. */
async function withWriterFor(session: Session, lock: string): Promise<Session> {
  const { choice, tools, node, programs, site, project } = session;
  if (Object.keys(project.root.overrides).length > 0 && semver.gte(tools.manager.version, '8.3.0')) return session;
  const range = choice.name === 'npm' && npmThatWrites(tools.manager.version, node.version, formatOf(lock) ?? 1);
  if (!range) return session;
  const manager = await programs.obtain('npm', range, node, site.signal);
  const driver = driverFor('npm', { ...session, version: manager.version });
  return { ...session, tools: { ...tools, manager }, driver };
}

/** Some managers install as they resolve, and what they leave would count as part of the change. */
async function resolveAgain(session: Session, request: Request): Promise<Fetched> {
  const { site, project } = session;
  const absent = [...moduleFolders(project), '.yarn', '.pnp.js', '.pnp.cjs', 'yarn-error.log'].filter(
    (path) => !existsSync(join(site.dir, path)),
  );
  try {
    return await fetchPackages(session, request);
  } finally {
    for (const path of absent) await clearInside(site.dir, path);
  }
}

function graphOf(file: string, source: string): LockGraph {
  try {
    if (/^<{7} /m.test(source)) throw new Error('it holds conflict markers');
    return readLockGraph(file, source);
  } catch (error) {
    throw cannotRefresh(file, messageOf(error));
  }
}

function cannotRefresh(file: string, cause: string): DroverError {
  const next = 'Make it install on the default branch.';
  return new DroverError('lockfile-not-refreshed', `${file} could not be refreshed: ${cause}`, next);
}
