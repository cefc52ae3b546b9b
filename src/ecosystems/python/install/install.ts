import { chmod } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { Finding } from '../../../model/finding.ts';
import { shellWord } from '../../../model/shell-word.ts';
import { writeInside } from '../../checkout-files.ts';
import type { Installation, InstallOptions } from '../../ecosystem.ts';
import type { Manager } from '../managers/manager.ts';
import type { Project } from '../manifests/project.ts';
import { PROBE_FILES } from '../observe/probe-files.ts';
import { freshFolder, inTurn, type Session } from '../session.ts';
import { addMissing } from './add-missing.ts';
import { distributionsIn } from './distributions.ts';
import { createVenv } from './offline.ts';
import { buildOwn } from './own-build.ts';

export async function install(
  session: Session,
  manager: Manager,
  project: Project,
  options: InstallOptions,
): Promise<Installation> {
  const findings: Finding[] = [];
  const made = await createVenv(session, await freshFolder(session, 'venv'));
  const { lock, stale, ...synced } =
    made.exitCode === 0 ? await manager.sync(project, options) : { ...made, lock: undefined, stale: false };
  if (synced.exitCode !== 0) return { result: synced, downloaded: false, findings };
  if (stale) {
    const message = `${project.lock.file} does not agree with the manifests, so the versions were resolved again.`;
    findings.push({ code: 'lockfile-stale', message, file: project.lock.file, risk: 3 });
  }

  const { findings: ofBuild, ...built } = await buildOwn(session, manager, project, options.grant);
  findings.push(...ofBuild);
  const added = await addMissing(session, project, options);
  await furnish(session, manager, project);
  const frozen = (await distributionsIn(session.sitePackages)).flatMap(({ name, version, editable }) =>
    editable ? [] : [`${name}==${version}\n`],
  );
  const resolved = project.manager === 'pip' ? frozen.join('') : project.lock.text === undefined ? lock : undefined;
  return {
    result: added.exitCode === 0 ? inTurn(inTurn(synced, added), built) : inTurn(inTurn(synced, built), added),
    downloaded: added.exitCode === 0,
    lock: resolved === undefined ? undefined : Buffer.from(resolved),
    findings,
  };
}

/** Adds the probe, the manager's command, and what `python -m venv` would have put there. */
async function furnish(
  { site, venv, sitePackages, python }: Session,
  manager: Manager,
  project: Project,
): Promise<void> {
  const write = (path: string, text: string): Promise<void> =>
    writeInside(site.scratch, relative(site.scratch, path), text);
  // Older projects import pkg_resources without asking for it. A wheel can be imported as it is.
  const seeds = project.manager === 'pip' ? python.seeds : [];
  const files = { ...PROBE_FILES, 'zz_drover_seeds.pth': seeds.join('\n') };
  for (const [name, text] of Object.entries(files)) await write(join(sitePackages, name), text);
  for (const [name, command] of Object.entries(manager.launchers ?? {})) {
    await write(join(venv, 'bin', name), `#!/bin/sh\nexec ${command.map(shellWord).join(' ')} "$@"\n`);
    await chmod(join(venv, 'bin', name), 0o755);
  }
}
