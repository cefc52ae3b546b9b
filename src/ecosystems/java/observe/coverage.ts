import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { TestReport } from '../../../model/tests.ts';
import { readInside } from '../../reports/untrusted-files.ts';
import { outermost } from '../formats/jar.ts';
import { isUnder } from '../formats/manifest.ts';
import { quickStart } from '../quick-start.ts';
import type { Session } from '../session.ts';
import type { Journal } from './journal.ts';
import { type Source, sourcesIn } from './sources.ts';

type Coverage = Pick<TestReport, 'executed' | 'missedLines' | 'unmeasured'>;

interface Meter {
  /** For the tests' JVM. */
  option: string;
  readOnly: string[];
  read(journal: Journal, focus: readonly string[]): Promise<Coverage>;
}

/** Reads class files up to Java 25. */
const JACOCO = '0.8.14';
const MAX_REPORT_BYTES = 128_000_000;
const MAX_INCLUDES = 200;

export const unmeasured = (): Coverage => ({ executed: {}, unmeasured: true });

/** Nothing where the registry does not give JaCoCo. */
export async function openMeter({ place, build, registry }: Session, run: string): Promise<Meter | undefined> {
  const fetch = (name: string, ending: string): Promise<string | undefined> =>
    registry.artifact(`org.jacoco:org.jacoco.${name}`, JACOCO, ending).catch(() => undefined);
  const [agent, cli] = await Promise.all([fetch('agent', '-runtime.jar'), fetch('cli', '-nodeps.jar')]);
  if (!agent || !cli) return undefined;
  const sources = await sourcesIn(place.checkout, place.dir);
  const packages = outermost(sources.map((source) => source.package));
  const includes =
    packages.includes('') || packages.length > MAX_INCLUDES ? '*' : packages.map((name) => `${name}.*`).join(':');
  const data = join(run, 'jacoco.exec');
  return {
    option: `-javaagent:${agent}=destfile=${data},includes=${includes}`,
    readOnly: [agent],
    async read({ classes }, focus) {
      if (!existsSync(data)) return unmeasured();
      const coverage: Required<Omit<Coverage, 'unmeasured'>> = { executed: {}, missedLines: {} };
      let measured = false;
      // One report for each module, as JaCoCo refuses two classes of one name.
      for (const [index, module] of [...new Set(classes.map((entry) => entry.module))].entries()) {
        const folders = classes.filter((entry) => entry.module === module && existsSync(entry.folder));
        if (folders.length === 0) continue;
        const report = `coverage-${index}.xml`;
        const inputs = [...new Set(folders.map(({ folder }) => folder))].flatMap((folder) => ['--classfiles', folder]);
        const { exitCode } = await place.site.run(
          ['java', ...quickStart(), '-jar', cli, 'report', data, ...inputs, '--xml', join(run, report)],
          { ...build.shell, readOnly: [...build.shell.readOnly, cli] },
        );
        const xml = exitCode === 0 ? await readInside(run, report, MAX_REPORT_BYTES) : undefined;
        measured ||= xml !== undefined;
        for (const { path, lines, missed } of filesIn(
          xml ?? '',
          sources.filter(({ path }) => isUnder(module, path)),
        )) {
          if (missed.length === lines) continue;
          coverage.executed[path] = 1 - missed.length / lines;
          if (focus.includes(path)) coverage.missedLines[path] = missed;
        }
      }
      return measured ? coverage : unmeasured();
    },
  };
}

function* filesIn(
  xml: string,
  sources: readonly Source[],
): Generator<{ path: string; lines: number; missed: number[] }> {
  // The module's own file wins over one of the same name in a module below it.
  const deepestFirst = sources.toSorted((a, b) => b.path.length - a.path.length);
  const paths = new Map(deepestFirst.map((source) => [`${source.package}/${basename(source.path)}`, source.path]));
  const nameIn = (text: string): string => text.slice(0, text.indexOf('"'));
  for (const inPackage of xml.split('<package name="').slice(1)) {
    for (const inFile of inPackage.split('<sourcefile name="').slice(1)) {
      const path = paths.get(`${nameIn(inPackage).replaceAll('/', '.')}/${nameIn(inFile)}`);
      const lines = [...inFile.matchAll(/<line nr="(\d+)" mi="\d+" ci="(\d+)"/g)];
      const missed = lines.filter(([, , covered]) => covered === '0').map(([, line]) => Number(line));
      if (path) yield { path, lines: lines.length, missed };
    }
  }
}
