import { realpath } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import type { TestReport } from '../../model/tests.ts';
import { writeInside } from '../checkout-files.ts';
import { linesInside } from '../reports/untrusted-files.ts';
import type { LlvmTools } from './llvm-tools.ts';
import { sourceLines } from './own-source.ts';
import type { Session } from './session.ts';

type Coverage = Pick<TestReport, 'executed' | 'missedLines' | 'unmeasured'>;

export const UNMEASURED: Coverage = { executed: {}, unmeasured: true };
const MAX_BYTES = 200_000_000;

/** Unlike `RUSTFLAGS`, a wrapper leaves the repository's own flags in force, and the dependencies compiled. */
const WRAPPER = '#!/bin/sh\nexec "$@" -C instrument-coverage\n';
const EXPORT = `cd "$1" || exit
find . -name '*.profraw' >profiles
llvm-profdata merge --sparse --failure-mode=all --input-files=profiles --output=merged || exit
find "$2" -type f -perm -u+x ! -name 'build[-_]script*' ! -path '*/out/*/*' ! -path "$2/tmp/*" ! -path "$2/tests/*" \\
  -exec grep -l __llvm_covmap {} + | sed 's/.*/--object "&"/' >objects
llvm-cov export --format=lcov --skip-functions --instr-profile=merged @objects >lcov`;

/** The variables under which a build is instrumented, and its programs write their counts to `folder`. */
export async function instrumented({ site }: Session, folder: string): Promise<Record<string, string>> {
  const wrapper = join(site.scratch, 'instrument-coverage');
  await writeInside(site.scratch, 'instrument-coverage', WRAPPER);
  await site.run(['chmod', '+x', wrapper]);
  return { RUSTC_WORKSPACE_WRAPPER: wrapper, LLVM_PROFILE_FILE: join(folder, '%m.profraw') };
}

export async function readCoverage(
  session: Session,
  tools: LlvmTools,
  folder: string,
  focus: readonly string[],
): Promise<Coverage> {
  const { site, checkout, target, shell } = session;
  // A program that a test starts with no variables writes its counts where it stands.
  await checkout.discard((await checkout.changes()).filter((path) => /(^|\/)default_\w+\.profraw$/.test(path)));
  const { exitCode } = await site.run(['sh', '-c', EXPORT, 'sh', folder, target], {
    ...{ path: [tools.bin], readOnly: [...shell.readOnly, ...tools.readOnly], writable: [folder] },
  });
  if (exitCode !== 0) return UNMEASURED;

  const [root, tracked] = [await realpath(checkout.dir), new Set(checkout.files)];
  const coverage = { executed: {} as Record<string, number>, missedLines: {} as Record<string, number[]> };
  let [file, bytes, counts] = ['', 0, new Map<number, boolean>()];
  for await (const { lines, size } of linesInside(folder, 'lcov')) {
    bytes += size;
    if (bytes > MAX_BYTES) return UNMEASURED;
    for (const line of lines) {
      const [, number, count] = /^DA:(\d+),(\d+)/.exec(line) ?? [];
      if (number) counts.set(Number(number), count !== '0');
      if (line.startsWith('SF:'))
        [file, counts] = [relative(root, resolve(root, session.dir, line.slice(3))), new Map()];
      if (line !== 'end_of_record' || !tracked.has(file)) continue;
      // Tests lie in the same file as what they test, and always run.
      const source = await sourceLines(root, file);
      const own = [...counts].filter(([at]) => source[at - 1]);
      const missed = own.filter(([, ran]) => !ran).map(([at]) => at);
      coverage.executed[file] = own.length > 0 ? 1 - missed.length / own.length : 0;
      if (focus.includes(file)) coverage.missedLines[file] = missed;
    }
  }
  return coverage;
}
