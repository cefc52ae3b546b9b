import type { Row } from 'drover';
import type { PlacedRow } from 'drover/toolkit';
import type { Settings } from './options.ts';
import type { Survey } from './survey.ts';
import { CELL, type Kind, keyOf, titleOf, type Unit } from './units.ts';

/** All that a plan is made from. */
export interface Scene {
  target: string;
  settings: Settings;
  rows: readonly Row[];
  units: readonly Unit[];
  survey: Survey;
  /** The newest version of each package in another repository. */
  versions: ReadonlyMap<string, string>;
}

export function rowFor(
  target: string,
  kind: Kind,
  { name, files }: Pick<Unit, 'name' | 'files'>,
  cells: object,
): PlacedRow {
  return {
    target,
    kind,
    key: keyOf(kind, name),
    state: 'free',
    cells: { [CELL.files]: files, [CELL.title]: titleOf(kind, files), files: files.join(', '), ...cells },
  };
}
