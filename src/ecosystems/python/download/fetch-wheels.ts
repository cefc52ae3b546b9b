import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { CommandResult, Grant } from '../../../model/command.ts';
import { listInside } from '../../reports/untrusted-files.ts';
import type { Project } from '../manifests/project.ts';
import { freshFolder, inTurn, type Session, succeeded } from '../session.ts';
import { admits } from '../syntax/range.ts';
import { isName, normalName, parseRequirement, requirementLine } from '../syntax/requirement.ts';
import { parseVersion } from '../syntax/version.ts';
import { online } from './online.ts';
import { downloadingPip } from './pip-command.ts';

interface Order {
  project?: Project;
  grant?: Grant;
  /** Lines of a requirements file. */
  requirements: readonly string[];
  constraints?: readonly string[];
  /** Versions by name, each kept unless it stands in the way. */
  preferred?: ReadonlyMap<string, string>;
}

interface Wheels {
  result: CommandResult;
  folder: string;
  wheels: { name: string; version: string; path: string }[];
}

const MAX_ROUNDS = 20;
const MAX_WHEELS = 5000;
const ELSEWHERE = /:\/\/|\/|\.(whl|zip|gz)\b/;

/** Resolves with pip, and leaves a wheel of each package in a folder, which lasts until the next call with that name. */
export async function fetchWheels(session: Session, order: Order, name = 'wheels'): Promise<Wheels> {
  const { project, grant, requirements } = order;
  const preferred = new Map(order.preferred);
  const built = await freshFolder(session, `${name}-built`);
  let folder = await freshFolder(session, name);
  if (requirements.length === 0) return { result: succeeded(), folder, wheels: [] };

  async function pip(trusted: boolean, lines: readonly string[], onlyThese = false): Promise<CommandResult> {
    if (!onlyThese) folder = await freshFolder(session, name);
    const pins = [...preferred].map((pin) => pin.join('=='));
    return online(session, { trusted, project, grant }, async (line) => {
      const [wanted, bounds] = [join(line.folder, 'requirements.txt'), join(line.folder, 'constraints.txt')];
      await writeFile(wanted, lines.join('\n'));
      // With hashes every version is pinned already, and pip would want hashes of the constraints too.
      await writeFile(bounds, lines[0]?.includes('--hash') ? '' : [...(order.constraints ?? []), ...pins].join('\n'));
      const how = trusted
        ? ['download', '--only-binary=:all:', '--dest', folder]
        : ['wheel', '--prefer-binary', '--use-pep517', ...(onlyThese ? ['--no-deps', '-w', built] : ['-w', folder])];
      const argv = downloadingPip(session.python, [...how, '-f', built, '-r', wanted, '-c', bounds], !trusted);
      return line.run(argv, trusted ? {} : { cwd: join(session.checkout.dir, session.dir) });
    });
  }

  const hasLogins = session.settings.logins.length > 0;
  const plain = !requirements.some((line) => ELSEWHERE.test(line));
  const tried = new Set<string>();
  let result = succeeded();
  for (let round = 0; round < MAX_ROUNDS; round++) {
    result = await pip(plain, requirements);
    if (result.exitCode === 0 || result.endedBy) break;
    if (release(preferred, clashing(result.output, preferred))) continue;
    // A source build gets no login, so it is made apart, and the packages that need one are asked for again.
    const missing = hasLogins && plain ? missingWheel(result.output, preferred) : undefined;
    if (missing && !tried.has(missing)) {
      tried.add(missing);
      const build = await pip(false, [missing], true);
      if (build.exitCode === 0) continue;
      result = inTurn(result, build);
    } else if (plain) {
      const open = await pip(false, requirements);
      result = hasLogins && open.exitCode !== 0 ? inTurn(result, open) : open;
    }
    if (result.exitCode === 0 || !release(preferred, constraintsIn(result.output))) break;
  }
  return { result, folder, wheels: result.exitCode === 0 ? await wheelsIn(folder) : [] };
}

const release = (preferred: Map<string, string>, names: readonly string[]): boolean =>
  names.filter((name) => preferred.delete(name)).length > 0;

const constraintsIn = (output: string): string[] =>
  [...output.matchAll(/The user requested \(constraint\) ([\w.-]+)/g)].map(([, name = '']) => normalName(name));

/** The preferred versions that, by pip's account of a conflict, something does not admit. */
function clashing(output: string, preferred: ReadonlyMap<string, string>): string[] {
  return [...output.matchAll(/(?: depends on|The user requested) ([\w.-]+)(?:\[.*?\])?([^;\n]*)/g)].flatMap(
    ([, written = '', range = '']) => {
      const version = preferred.get(normalName(written));
      return version && !admits(range.replaceAll(' and ', ','), version) ? [normalName(written)] : [];
    },
  );
}

function missingWheel(output: string, preferred: ReadonlyMap<string, string>): string | undefined {
  const named = parseRequirement(/No matching distribution found for (.+)/.exec(output)?.[1] ?? '');
  return named && !named.url ? requirementLine(named) : constraintsIn(output).find((name) => preferred.has(name));
}

async function wheelsIn(folder: string): Promise<Wheels['wheels']> {
  return (await listInside(folder, '.', MAX_WHEELS)).files.flatMap((file) => {
    const [name = '', version = ''] = basename(file).split('-');
    const isWheel = file.endsWith('.whl') && isName(name) && parseVersion(version);
    return isWheel ? [{ name: normalName(name), version, path: join(folder, file) }] : [];
  });
}
