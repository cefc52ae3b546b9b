import { isDeepStrictEqual } from 'node:util';
import semver from 'semver';
import type { FileEdit } from '../../workspace/file-edits.ts';
import { doubt, type Objection, refuse } from './offence.ts';

type Json = Record<string, unknown>;

const DEPENDENCIES = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'];
const OVERRIDES = ['overrides', 'resolutions', 'pnpm'];
/** These have a say in what is downloaded, and downloads are the one thing that reaches the network. */
const INSTALLER_FIELDS = ['packageManager', 'workspaces', 'devEngines', 'publishConfig'];
const JUDGES =
  /^(@?(jest|vitest|eslint|typescript|biomejs|tapjs|testing-library|sinon|chai|mocha|jasmine|karma|playwright|cypress)|(ts|babel)-jest|(ava|tap|tape|uvu|expect|assert|should|supertest|power-assert|standard|xo|nyc|c8|node|prettier|qunit)$)/;

const isObject = (value: unknown): value is Json => typeof value === 'object' && value !== null;

/** Undefined for what is no JSON object. A file that is absent reads as an empty one. */
export function manifestIn(text = '{}'): Json | undefined {
  try {
    const value: unknown = JSON.parse(text.replace(/^\ufeff/, ''));
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function objectionsToManifest(edit: FileEdit): Objection[] {
  const [was = {}, is] = [manifestIn(edit.before), manifestIn(edit.after)];
  if (!is) return [refuse('gates-changed', 'leaves it no valid JSON')];
  if (edit.after === undefined) return [refuse('gates-changed', 'deletes it, with its scripts')];
  return changedKeys(was, is).flatMap((field) => {
    if (INSTALLER_FIELDS.includes(field)) return refuse('installer-changed', `changes "${field}"`);
    if (![...DEPENDENCIES, ...OVERRIDES].includes(field)) {
      const scripts = field === 'scripts' ? `: ${changedKeys(was.scripts, is.scripts).join(', ')}` : '';
      return doubt('gates-changed', `changes "${field}"${scripts}`);
    }
    return changedKeys(was[field], is[field]).flatMap((name) => {
      const range = (is[field] as Json | undefined)?.[name];
      if (!isFromRegistry(range)) return refuse('installer-changed', `takes ${name} from elsewhere than the registry`);
      if (OVERRIDES.includes(field)) return doubt('gates-changed', `overrides ${name}`);
      if (JUDGES.test(name)) return doubt('gates-changed', `changes ${name}, which judges the change`);
      // A model may name a package that does not exist yet, and anybody can then publish it.
      const isNew = !DEPENDENCIES.some((list) => isObject(was[list]) && Object.hasOwn(was[list], name));
      return isNew ? doubt('dependency-added', `adds the dependency ${name}`) : [];
    });
  });
}

/** Any other range may be the old one in other words. */
export function undoingOfManifest(edit: FileEdit, migrated: FileEdit): Objection | undefined {
  const [original = {}, was = {}, is = {}] = [migrated.before, edit.before, edit.after].map(manifestIn);
  for (const field of changedKeys(original, was).filter((key) => changedKeys(was, is).includes(key))) {
    const again = changedKeys(was[field], is[field]);
    const name = isObject(was[field] ?? is[field])
      ? changedKeys(original[field], was[field]).find((key) => again.includes(key))
      : field;
    if (name) return doubt('migration-undone', `changes "${name}", which the migration had changed`);
  }
  return undefined;
}

export function changesDependencies({ before, after }: FileEdit): boolean {
  const fields = changedKeys(manifestIn(before), manifestIn(after));
  return fields.some((field) => DEPENDENCIES.includes(field) || OVERRIDES.includes(field));
}

/** The manifest with its old scripts and settings and its new dependencies, which the lockfile now agrees with. */
export function withOriginalSettings({ before, after }: FileEdit): string {
  const [was, is] = [{ ...manifestIn(before) }, { ...manifestIn(after) }];
  for (const field of [...DEPENDENCIES, ...OVERRIDES]) was[field] = is[field];
  return `${JSON.stringify(was, null, /^[ \t]+/m.exec(before ?? '')?.[0] ?? 2)}\n`;
}

function changedKeys(before: unknown, after: unknown): string[] {
  const [was, is] = [isObject(before) ? before : {}, isObject(after) ? after : {}];
  return Object.keys({ ...was, ...is }).filter((key) => !isDeepStrictEqual(was[key], is[key]));
}

function isFromRegistry(range: unknown): boolean {
  if (isObject(range)) return Object.values(range).every(isFromRegistry);
  if (typeof range !== 'string') return range === undefined;
  return semver.validRange(range.replace(/^workspace:[\^~]?/, '')) !== null || range === 'latest';
}
