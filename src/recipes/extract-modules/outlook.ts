import type { Row } from 'drover';
import { type Blocker, describeCut, type Layer, type Outlook, ownersOf, type PlanNews } from 'drover/toolkit';
import { flagRowOf } from './flag-rows.ts';
import { releaseOf } from './release.ts';
import type { Scene } from './scene.ts';
import { isUnderWay, labelOf, needsPerson, type Unit } from './units.ts';

const LISTED_BLOCKERS = 50;
const NAMED_BLOCKERS = 3;
/** A digest may not have gone out by the time that a file is cleaned up. */
const STILL_NEWS = 200;

/** How the plan stands, and what its owners should hear. */
export function outlookOf(scene: Scene): Outlook {
  const { target, settings, units, survey } = scene;
  const { plan, moves, cutOwners } = survey;
  const underWay = new Map(units.filter(isUnderWay).map((unit) => [unit.name, unit]));
  const troubles = new Map(
    [...underWay.values()].map((unit) => [
      unit,
      [...Object.values(unit.rows), flagRowOf(scene, unit)].find((row) => row && needsPerson(row)),
    ]),
  );
  const troubleOf = (unit: Unit | undefined): Row | undefined => unit && troubles.get(unit);
  const layers: Layer[] = [];
  const count = (layer: number, state: keyof Layer, files: number): void => {
    while (layers.length <= layer) layers.push({ moving: 0, ready: 0, held: 0 });
    (layers[layer] as Layer)[state] += files;
  };
  for (const unit of underWay.values()) count(0, troubleOf(unit) ? 'held' : 'moving', unit.files.length);

  const placed: { layer: number; waitsFor?: Unit }[] = [];
  const behind = new Map<Unit, number>();
  for (const [index, { files, after, held }] of plan.moves.entries()) {
    const name = moves[index]?.name ?? '';
    const unit = underWay.get(name);
    if (unit || !name) {
      placed.push({ layer: 0, waitsFor: troubleOf(unit) && unit });
      continue;
    }
    const layer = after.reduce((high, each) => Math.max(high, (placed[each]?.layer ?? 0) + 1), 0);
    const waitsFor = after.map((each) => placed[each]?.waitsFor).find(Boolean);
    placed.push({ layer, waitsFor });
    count(layer, held || waitsFor ? 'held' : 'ready', files.length);
    if (waitsFor && !held) behind.set(waitsFor, (behind.get(waitsFor) ?? 0) + files.length);
  }

  const rows = [...underWay.values()].flatMap((unit): Blocker[] => {
    const row = troubleOf(unit);
    const what = `${labelOf(unit.files)} is ${row?.status === 'stuck' ? 'stuck' : 'in review'} (${row?.reason?.code})`;
    return row
      ? [{ what, row: row.id, owners: ownersOf(unit.rows.extract), frees: unit.files.length + (behind.get(unit) ?? 0) }]
      : [];
  });
  const cuts = plan.cuts.map((cut, index) => ({
    what: describeCut(cut),
    owners: cutOwners[index] ?? [],
    frees: cut.frees,
  }));
  const blockers = [...rows.sort((a, b) => b.frees - a.frees), ...cuts];
  const total = (state: keyof Layer): number => layers.reduce((sum, layer) => sum + layer[state], 0);
  const named = blockers.slice(0, NAMED_BLOCKERS);
  const warning =
    total('held') > 0 && total('ready') < settings.inFlight
      ? warningOf(total('ready'), total('held'), named)
      : undefined;
  const supply: PlanNews[] = named.flatMap(({ what, owners, frees }) =>
    warning
      ? {
          id: `supply:${target}:${what}`,
          kind: 'supply',
          subject: '',
          owners,
          text: `${warning.split('.', 1)[0]}. ${what}.${frees > 0 ? ` Dealing with that frees ${frees}.` : ''}`,
        }
      : [],
  );
  const lately = units
    .filter(({ phase }) => phase === 'moved')
    .sort((a, b) => Number(a.rows['clean-up']?.id) - Number(b.rows['clean-up']?.id))
    .slice(-STILL_NEWS);
  return {
    ...{ target, layers, warning, blockers: blockers.slice(0, LISTED_BLOCKERS), blockerCount: blockers.length },
    moved: units.reduce((sum, { phase, files }) => sum + (phase === 'moved' ? files.length : 0), 0),
    news: [...supply, ...[...lately, ...underWay.values()].flatMap(newsOf)],
  };
}

function warningOf(ready: number, held: number, blockers: readonly Blocker[]): string {
  const first = blockers.map(({ what, owners }) => what + (owners.length > 0 ? ` (${owners.join(', ')})` : ''));
  return `The free rows are running out: ${ready} more ${ready === 1 ? 'file' : 'files'} can move, and ${held} ${held === 1 ? 'waits' : 'wait'} for a person. First in the way: ${first.join('; ')}.`;
}

/** Merges, questions and stuck rows are news as for any row. These are the steps between. */
function newsOf({ files, rows: { release } }: Unit): PlanNews[] {
  if (!release) return [];
  const { reached = [], anomaly, began } = releaseOf(release);
  const piece = (kind: PlanNews['kind'], fact: string, text: string): PlanNews => ({
    ...{ kind, text, id: `${release.id}:${began}:${fact}`, row: release.id },
    ...{ subject: labelOf(files), owners: ownersOf(release) },
  });
  return [
    ...reached.map((percent) =>
      piece('progress', `${percent}`, `${percent}% of users now get the new implementation.`),
    ),
    ...(anomaly ? [piece('anomaly', 'anomaly', `${anomaly} Its flag is being turned off.`)] : []),
    ...(release.status === 'done' ? [piece('progress', 'soaked', 'It has soaked. Its clean-up comes next.')] : []),
  ];
}
