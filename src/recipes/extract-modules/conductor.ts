import { hash } from 'node:crypto';
import { defineStage, done, later, type Row, type Stage, type StageContext } from 'drover';
import { awaiting, type Outcome, type Planning, planningOf, STATUSES } from 'drover/toolkit';
import { GATHER_MS } from './flag-rows.ts';
import { readManifest } from './manifests.ts';
import { packagesOf } from './monolith.ts';
import type { Settings } from './options.ts';
import { outlookOf } from './outlook.ts';
import { join } from './paths.ts';
import { placement } from './placement.ts';
import { releaseOf } from './release.ts';
import { type Survey, survey } from './survey.ts';
import { flagOf, monolithOf, type Unit, unitsOf } from './units.ts';

/** These waits give no reason, which would be an event each time. */
const LEASE_WAIT_MS = 250;

/** Plans again from the default branch and the board, and frees the rows whose turn it is. It only remembers to save time. */
export class Conductor {
  readonly #settings: Settings;
  readonly #surveys = new Map<string, { of: string; survey: Survey }>();
  readonly #conducted = new Map<string, string>();
  readonly #statuses = new Map<number, string>();

  readonly #turnedOff = new Set<string>();

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  stages(): Stage[] {
    return [
      defineStage({
        name: 'plan',
        picks: { status: STATUSES, key: '' },
        // Owners come with the plan, by the files that move.
        writes: ['owners'],
        run: async (row, context) =>
          (await this.conduct(row, context)) ?? awaiting('turn', planningOf(context).pollMs, ''),
      }),
      defineStage({
        name: 'replan',
        picks: {
          status: ['merged', 'reverted', 'review', 'stuck', 'skipped', 'closed', 'done'],
          kind: ['publish', 'extract', 'release', 'raise', 'turn-off', 'clean-up'],
        },
        writes: [],
        run: async (row, context) =>
          (this.#statuses.get(row.id) !== row.status && (await this.conduct(row, context))) || done(),
      }),
    ];
  }

  /** Gives what to wait for, where another stage is at it. */
  async conduct(row: Row, context: StageContext<never>): Promise<Outcome<never> | undefined> {
    if (!(await context.board.lease(`plan:${row.migration}`))) return later(LEASE_WAIT_MS, '');
    const [planning, target, settings] = [planningOf(context), monolithOf(row), this.#settings];
    const moment = `${await planning.revision()} ${(await planning.head(target))?.commit} ${Math.floor(Date.now() / GATHER_MS)}`;
    if (this.#conducted.get(target) === moment) return undefined;
    // The rows are read first, so that the commit holds every merge that they tell of.
    const rows = (await planning.rows()).filter((each) => monolithOf(each) === target);
    const base = await planning.head(target);
    if (!base) return undefined;

    const units = unitsOf(rows);
    const of = hash('sha1', JSON.stringify([base.commit, units.map(standingOf)]));
    const known = this.#surveys.get(target);
    const surveyed =
      known?.of === of
        ? known.survey
        : await planning.read(target, base, (repo) => survey(repo, settings, units, planning));
    this.#surveys.set(target, { of, survey: surveyed });
    const scene = {
      target,
      settings,
      rows,
      units,
      survey: surveyed,
      versions: await versionsFor(units, settings, planning),
    };
    // An open page looks again when rows change, so the outlook is there first.
    await planning.show(outlookOf(scene));
    await planning.place(placement(scene));
    if (!context.dryRun) await this.#turnOffDeclined(units);
    this.#conducted.set(target, moment);
    for (const { id, status } of rows) this.#statuses.set(id, status);
    return undefined;
  }

  /** With a flag service there is no file for a row to change. */
  async #turnOffDeclined(units: readonly Unit[]): Promise<void> {
    for (const { name, files, phase, rows } of units) {
      const isOn = phase === 'declined' && rows.release?.status !== 'done' && releaseOf(rows.release).wanted > 0;
      if (!isOn) this.#turnedOff.delete(name);
      else if (!this.#turnedOff.has(name)) {
        await this.#settings.release.setFlag?.(flagOf(files), 0);
        this.#turnedOff.add(name);
      }
    }
  }
}

/** What of a unit a survey depends on. */
function standingOf({ name, phase, rows }: Unit): string {
  if (phase === 'planned') return '';
  return `${name} ${phase === 'moved' || phase === 'declined' ? phase : rows.extract.status === 'merged'}`;
}

async function versionsFor(
  units: readonly Unit[],
  settings: Settings,
  planning: Planning,
): Promise<Map<string, string>> {
  const versions = new Map<string, string>();
  for (const { repository, dir } of packagesOf(settings)) {
    const isAwaited = units.some(({ phase, rows }) => phase === 'published' && rows.publish?.target === repository);
    const base = repository && isAwaited && (await planning.head(repository));
    if (!base) continue;
    const { version } = await planning.read(repository, base, (repo) => readManifest(repo, join(dir, 'package.json')));
    versions.set(repository, String(version));
  }
  return versions;
}
