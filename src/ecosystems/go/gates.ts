import { mkdir, realpath, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shellWord } from '../../model/shell-word.ts';
import type { RunOptions } from '../../workspace/site.ts';
import type { Attempt, Gate, GateOptions } from '../ecosystem.ts';
import { granted, transport } from '../environment.ts';
import { withPrivateFolder } from '../private-folder.ts';
import { cutShort, type Outcome, toResults } from '../reports/outcome.ts';
import { linesInside, listInside } from '../reports/untrusted-files.ts';
import { CoverProfile } from './cover-profile.ts';
import { type GoProject, patternsOf } from './project.ts';
import type { Session } from './session.ts';
import { TestEvents } from './test-events.ts';

const MAX_REPORTS = 2000;
const MAX_REPORT_BYTES = 1_000_000_000;

/** Stands first on `PATH`, so that `go test` is observed however deeply a makefile wraps it. Later flags win. */
const OBSERVER = `#!/bin/sh
go=$GOROOT/bin/go
[ "$1" = test ] || exec "$go" "$@"
for word; do case $word in -c | -fuzz | -fuzz=* | -list | -list=*) exec "$go" "$@" ;; esac; done
shift
run=$(mktemp "$DROVER_REPORTS/run-XXXXXX") || exit
[ -z "$DROVER_COVER" ] || set -- "-coverpkg=$DROVER_COVER" "-coverprofile=$run.cover" "$@"
{ "$go" test -json -count=1 "$@"; echo $? >"$run"; } | tee "$run.json"
read -r status <"$run"
exit "\${status:-1}"
`;

export function gatesOf(project: GoProject): Gate[] {
  const packages = patternsOf(project).map(shellWord).join(' ');
  const commands = [
    // Without `-o`, a lone program would be written into the checkout.
    ['build', `go build -o /dev/null ${packages}`],
    ['lint', `go vet ${packages}`],
    ['test', `go test ${packages}`],
  ] as const;
  return commands.map(([kind, command]) => ({ name: kind, kind, command, script: command, dir: project.dir }));
}

export async function runGate(session: Session, gate: Gate, options: GateOptions): Promise<Attempt> {
  const { site, checkout, offline } = session;
  const { grant, timeoutMs, coverage = true, focus = [] } = options;
  const way = grant?.network ? transport(session.env, { logins: false }) : { env: {}, readOnly: [] };
  const plain: RunOptions = {
    ...{ ...offline, cwd: join(checkout.dir, gate.dir), network: grant?.network },
    env: { ...offline.env, ...way.env, ...granted(session.env, grant) },
    readOnly: [...session.shell.readOnly, ...way.readOnly],
    limits: timeoutMs ? { timeoutMs: Math.min(timeoutMs, site.limits.timeoutMs) } : {},
  };
  const stable = (text: string): string => text.replaceAll(`${checkout.dir}/`, '').replaceAll(checkout.dir, '.');
  if (gate.kind !== 'test') {
    const result = await site.run(['sh', '-c', gate.command], plain);
    return { ...result, output: stable(result.output), runners: [], tests: [], executed: {} };
  }

  const { modules } = await session.project();
  return withPrivateFolder(session.cacheDir, async (folder) => {
    const root = await realpath(folder);
    await mkdir(join(root, 'bin'));
    await writeFile(join(root, 'bin/go'), OBSERVER, { mode: 0o755 });
    const DROVER_COVER = coverage ? modules.map(({ path }) => `${path}/...`).join(',') : '';
    const result = await site.run(['sh', '-c', gate.command], {
      ...{ ...plain, env: { ...plain.env, DROVER_REPORTS: root, DROVER_COVER } },
      ...{ path: [join(root, 'bin'), ...session.shell.path], writable: [...(plain.writable ?? []), root] },
    });
    const { outcomes, readable, profile } = await readReports(root);
    const others = result.output.replace(/^\{"(Time|ImportPath|Action)":.*\n?/gm, '');
    return {
      ...{ ...result, output: stable(others + readable), runners: outcomes.length > 0 ? ['go test'] : [] },
      // A table's cases are often named after their values, addresses and temporary folders included.
      tests: toResults(outcomes, (text) => stable(text).replace(/0x[\da-f]{10,}/g, '0x…')),
      ...(profile?.report(modules, new Set(checkout.files), focus) ?? { executed: {}, unmeasured: true }),
    };
  });
}

async function readReports(root: string): Promise<{ outcomes: Outcome[]; readable: string; profile?: CoverProfile }> {
  const { files, complete } = await listInside(root, '.', MAX_REPORTS);
  const runs: TestEvents[] = [];
  let profile: CoverProfile | undefined;
  let bytes = 0;
  for (const file of files.filter((name) => /\.(json|cover)$/.test(name))) {
    if (file.endsWith('.json')) runs.push(new TestEvents());
    else profile ??= new CoverProfile();
    const reader = file.endsWith('.json') ? runs.at(-1) : profile;
    for await (const { lines, size } of linesInside(root, file)) {
      bytes += size;
      if (bytes > MAX_REPORT_BYTES) break;
      for (const line of lines) reader?.add(line);
    }
  }
  const outcomes = runs.flatMap((run) => run.outcomes());
  if (!complete || bytes > MAX_REPORT_BYTES) outcomes.push(cutShort('go test', ''));
  return { outcomes, readable: runs.map((run) => run.readable()).join(''), profile };
}
