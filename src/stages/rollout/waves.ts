import type { Habits } from '../../migration/habits.ts';
import { awaiting, done } from '../../model/outcome.ts';
import { isChange, MOVING, type Row } from '../../model/row.ts';
import { defineStage, type Stage } from '../../model/stage.ts';
import type { Services } from '../services.ts';
import { type Standing, standingOf, type Tally } from './tally.ts';

const NAMED = 5;

type Test = (standing: Standing) => boolean;

const isMoving: Test = ({ status }) => MOVING.includes(status);
const lacksWave: Test = (each) => isMoving(each) && each.wave === undefined;
const waveOf = ({ wave }: Standing): number => wave ?? Infinity;

/** Nothing when there are none. */
function named(tally: Tally, test: Test): string {
  const [ids, more] = [tally.first(NAMED, test).map((id) => `#${id}`), tally.count(test) - NAMED];
  return ids.join(', ') + (more > 0 ? ` and ${more} more` : '');
}

const scoring = (rows: string): string => `Waves begin once every row has its risk. Still to come: ${rows}.`;

export function wavesStage({ migration, census, pollMs }: Services): Stage {
  return defineStage({
    name: 'wave',
    picks: { status: ['verified', 'open', 'green'], risk: { not: null }, wave: null },
    writes: ['wave'],
    async run(row) {
      if (!isChange(row)) return done();
      const sizes = migration.rollout?.waves;
      if (!Array.isArray(sizes)) return done({ wave: row.risk });
      const tally = await census.tally();
      const unscored = named(tally, (each) => lacksWave(each) && !each.risk);
      return unscored ? awaiting('turn', pollMs, scoring(unscored)) : done({ wave: waveBySize(row, tally, sizes) });
    },
  });
}

/** The rows that have no wave yet fill what room the waves have, lowest risk first. */
export function waveBySize({ id, risk }: Row, tally: Tally, sizes: readonly number[]): number {
  const safer = tally.count((each) => lacksWave(each) && Number(each.risk) < Number(risk));
  let place = safer + tally.count((each) => lacksWave(each) && each.risk === risk, { before: id });
  for (const [index, size] of sizes.entries()) {
    place -= Math.max(size - tally.count((each) => each.wave === index + 1), 0);
    if (place < 0) return index + 1;
  }
  return sizes.length + 1;
}

/** Why it is not yet this row's wave, if it is not. */
export function earlierWave({ watch, rollout }: Habits, row: Row, tally: Tally): string | undefined {
  const unplaced = named(tally, lacksWave);
  if (unplaced) return scoring(unplaced);
  const watched: Test = ({ status, health, hasLanded }) =>
    watch !== undefined && status === 'merged' && hasLanded && (health ?? 'watching') === 'watching';
  // Such a row may be waiting for the very place that this one would free by merging.
  const needsPlace: Test = ({ status, tookPlace }) =>
    row.status === 'green' && rollout?.maxOpen !== undefined && status === 'verified' && !tookPlace;
  const proven: Test = ({ status, isTakenBack, health }) =>
    status === 'merged' && !isTakenBack && (!watch || health === 'healthy');

  const own = waveOf(standingOf(row));
  const earlier = [...new Set(tally.standings().map(waveOf))].filter((wave) => wave < own);
  for (const wave of earlier.sort((a, b) => a - b)) {
    const isMember: Test = (each) => each.wave === wave && each.status !== 'skipped' && !needsPlace(each);
    const busy = named(tally, (each) => isMember(each) && (isMoving(each) || watched(each)));
    if (busy) return `It waits for wave ${wave}: ${busy}.`;
    // One slow reviewer must not hold up the fleet, and a wave that has shown nothing good must not open the next.
    const members = named(tally, isMember);
    if (members && tally.count((each) => isMember(each) && proven(each)) === 0) {
      const why = `It waits until a row of wave ${wave} has landed well, as ${members} has not.`;
      return `${why} To try another there: drover set <row> wave=${wave}`;
    }
  }
  return undefined;
}
