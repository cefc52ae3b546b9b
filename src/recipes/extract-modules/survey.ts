import type { RepoReader } from 'drover';
import { type Move, type Plan, type Planning, planMoves } from 'drover/toolkit';
import { remainsOf } from './clean-up.ts';
import { drift } from './drift.ts';
import { isAbroad } from './extract.ts';
import { settingIn } from './flags.ts';
import { assess, lostEffects } from './hazards.ts';
import { placeOf, rangeIn } from './manifests.ts';
import { Monolith, type Package } from './monolith.ts';
import type { Settings } from './options.ts';
import { constantsFileOf, exportOf, type Packed, type Parcel, pack } from './parcel.ts';
import { join } from './paths.ts';
import { isPrepared } from './prepare.ts';
import { findSwitch } from './switch.ts';
import { isUnderWay, type Unit, unitName } from './units.ts';

export interface Prospect {
  /** The files, and the places in manifests, that its next row changes. Rows run side by side only if these differ. */
  claims: string[];
  /** Moves of one sort may share a row. One that needs a person has none. */
  sort?: string;
  /** What its row in another repository needs. */
  abroad?: { repository: string; parcel: Parcel };
}

/** All that the plan needs of one commit, so that the checkout can go. */
export interface Survey {
  prepared: boolean;
  plan: Plan;
  /** For each move: its unit's name, its owners and its package. */
  moves: { name: string; owners: string[]; package?: string }[];
  cutOwners: string[][];
  /** By a unit's name. */
  prospects: Map<string, Prospect>;
  percents: Map<string, number>;
  drifts: Map<string, string>;
}

export type FreeMove = Move & Survey['moves'][number];

const CANDIDATES = 40;

export async function survey(
  repo: RepoReader,
  settings: Settings,
  units: readonly Unit[],
  planning: Planning,
): Promise<Survey> {
  const underWay = units.filter(isUnderWay);
  const isSwitched = ({ rows }: Unit): boolean => rows.extract.status === 'merged';
  const filesOf = (some: readonly Unit[]): Set<string> => new Set(some.flatMap(({ files }) => files));
  const monolith = await Monolith.open(repo, settings, {
    moving: filesOf(underWay.filter(isSwitched)),
    staying: filesOf(units.filter(({ phase }) => phase === 'moved' || phase === 'declined')),
  });
  // What a declined release leaves behind would otherwise count as on its way for good.
  const left = new Set(
    units
      .filter(({ phase }) => phase === 'declined')
      .flatMap(({ files }) => files.flatMap((file) => remainsOf(monolith, file))),
  );
  const roleOf: Monolith['roleOf'] = (path) => (left.has(path) ? 'stays' : monolith.roleOf(path));
  const plan = planMoves(monolith.graph, { roleOf, maxGroup: settings.maxGroup, typesBlock: isAbroad(monolith) });

  const namesByPath = new Map(
    underWay.flatMap(({ name, files }) =>
      files.flatMap((file) => remainsOf(monolith, file).map((path) => [path, name] as const)),
    ),
  );
  const owners = await planning.ownersOf(
    repo,
    plan.moves.map(({ files }) => files),
  );
  const moves = plan.moves.map(({ files }, index) => ({
    name:
      files.map((file) => namesByPath.get(file)).find(Boolean) ??
      (files.some((file) => roleOf(file) === 'moving') ? '' : unitName(files)),
    owners: owners[index] ?? [],
    package: monolith.packageFor(files[0] ?? '')?.name,
  }));

  const prospects = new Map<string, Prospect>();
  const percents = new Map<string, number>();
  const drifts = new Map<string, string>();
  for (const { name, files } of units.filter((unit) => isSwitched(unit) && unit.phase !== 'moved')) {
    const flagFile = findSwitch(monolith, files[0] ?? '')?.flagFile;
    const percent = flagFile && settingIn(await repo.read(flagFile))?.percent;
    if (typeof percent === 'number') percents.set(name, percent);
    const [drifted] = settings.release.setFlag && !isAbroad(monolith) ? await drift(repo, monolith, files) : [];
    if (drifted) drifts.set(name, drifted.message);
    const remains = files.flatMap((file) => remainsOf(monolith, file));
    prospects.set(name, {
      claims: [...remains, ...remains.flatMap((path) => monolith.importersOf(path).map((each) => each.path))],
    });
  }
  const started = new Set(underWay.map(({ name }) => name));
  const free = freeMoves({ plan, moves })
    .filter(({ name }) => !started.has(name))
    .slice(0, CANDIDATES + settings.batch * settings.parallel);
  for (const { name, files } of [...underWay.filter((unit) => !isSwitched(unit)), ...free])
    prospects.set(name, await prospectOf(monolith, files));
  monolith.graph.save();
  const cutOwners = await planning.ownersOf(
    repo,
    plan.cuts.map(({ from }) => [from]),
  );
  return { plan, moves, prospects, percents, drifts, cutOwners, prepared: isPrepared(monolith) };
}

/** Those that need no other, and first those that the most files wait for. */
export function freeMoves({ plan, moves }: Pick<Survey, 'plan' | 'moves'>): FreeMove[] {
  return plan.moves
    .map((move, index) => ({ ...move, ...(moves[index] as Survey['moves'][number]) }))
    .filter(({ after, held, name }) => after.length === 0 && !held && name !== '')
    .sort((a, b) => b.blocks - a.blocks || a.complexity - b.complexity);
}

async function prospectOf(monolith: Monolith, files: readonly string[]): Promise<Prospect> {
  try {
    const packed = await pack(monolith, files);
    const { parcel, home, constants } = packed;
    if (home.repository) return { claims: [...files, home.name], abroad: { parcel, repository: home.repository } };
    const subpaths = [
      ...parcel.modules.map(({ path }) => path),
      ...[...constants.keys()].map((file) => constantsFileOf(monolith, file)),
    ];
    const claims = [...files, ...constants.keys(), ...manifestClaims(monolith, home, parcel, subpaths)];
    return { claims, sort: monolith.settings.batch > 1 ? await sortOf(monolith, files, packed) : undefined };
  } catch {
    // The row will meet the same error, and tell a person.
    return { claims: [...files] };
  }
}

async function sortOf(monolith: Monolith, files: readonly string[], packed: Packed): Promise<string | undefined> {
  const { flagged, findings } = await assess(monolith, files);
  if ([...findings, ...packed.findings, ...lostEffects(monolith, files, packed)].some(({ needsPerson }) => needsPerson))
    return undefined;
  const [first = ''] = files;
  return [packed.home.name, flagged, monolith.isModule(first), monolith.manifestPathOf(first)].join();
}

function manifestClaims(
  { manifests }: Monolith,
  { dir }: Package,
  parcel: Parcel,
  subpaths: readonly string[],
): string[] {
  const path = join(dir, 'package.json');
  const manifest = manifests.get(path) ?? {};
  const addsDependency = Object.keys(parcel.dependencies).some((name) => !rangeIn(manifest, name));
  const places = manifest.exports
    ? subpaths.map((subpath) => `${path} before ${placeOf(Object(manifest.exports), exportOf(subpath))}`)
    : [];
  return [...places, ...(addsDependency ? ['the lockfile'] : [])];
}
