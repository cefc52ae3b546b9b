import type { Finding, Row } from 'drover';
import { MAX_REQUESTS } from 'drover/toolkit';
import type { Micronaut4Options, MicronautModule } from './options.ts';
import { CLEAN_UP, MODULE, type Survey } from './survey.ts';

export const [BRIEF, SCOPE] = ['plan:module', 'plan:scope'];

/** What a row is to move. It is read from the default branch, so no change can alter the gates that judge it. */
export interface Brief extends MicronautModule {
  /** What those services and requests leave out. */
  gaps: Finding[];
}

export const briefOf = (row: Row): Brief | undefined => (row[BRIEF] || undefined) as Brief | undefined;
export const scopeOf = (row: Row): string[] | undefined => row[SCOPE] as string[] | undefined;
/** Whether this is the target's own row, and leaves the modules to rows of their own. */
export const prepares = (row: Row): boolean => row[BRIEF] === false;

export function cellsFor(
  row: Row,
  { modules, hasCopies }: Survey,
  { together }: Micronaut4Options,
): Record<string, unknown> {
  // A frozen copy's tests would be new in one row, and vanish in another.
  const all = modules.map(({ dir }) => dir);
  if (row.kind === CLEAN_UP) return { [SCOPE]: all };
  if (row.kind !== MODULE) {
    const pending = modules.filter((module) => module.pending);
    // Once the modules have rows, this one must not take over the last of them.
    const splits = row.key === '' && (prepares(row) || hasCopies || (pending.length > 1 && !together));
    return splits ? { [BRIEF]: false, [SCOPE]: all } : { [BRIEF]: briefFor('.', pending) };
  }
  const module = modules.find(({ key }) => key === row.key);
  if (!module) return {};
  // A module that is built from this one, and not from its frozen copy, can be broken by it.
  const scope = new Set([module.dir]);
  for (const { dir, builtFrom } of modules) if (builtFrom.some((used) => scope.has(used))) scope.add(dir);
  return { [BRIEF]: briefFor(module.dir, [module]), [SCOPE]: [...scope] };
}

function briefFor(dir: string, modules: Survey['modules']): Brief {
  const applications = modules.flatMap(({ running }) => running?.applications ?? []);
  const nameOf = (folder: string): string | undefined => (applications.length > 1 ? folder : undefined);
  // Half of the limit is left for the user's own.
  const share = Math.floor(MAX_REQUESTS / 2 / applications.length);
  const unasked = applications.flatMap(({ dir: file, paths }): Finding | [] => {
    const message = `Only ${share} of its ${paths.length} GET routes get a request.`;
    return paths.length > share ? { code: 'not-asked', file, message, risk: 3 } : [];
  });
  return {
    dir,
    services: applications.flatMap((each) => (each.service ? { ...each.service, name: nameOf(each.dir) } : [])),
    requests: applications.flatMap((each) =>
      each.paths.slice(0, share).map((path) => ({ path, service: nameOf(each.dir) })),
    ),
    gaps: [...modules.flatMap(({ running }) => running?.gaps ?? []), ...unasked],
  };
}
