import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Board, MigrationRecord } from '../board/board.ts';
import * as api from '../index.ts';
import { codeOf, DroverError, messageOf } from '../model/errors.ts';
import { skillsIn } from '../repair/library.ts';
import type { Skill } from '../repair/read-skill.ts';
import { DEMO } from './demo-fleet.ts';
import { findRecipe, optionsFor, RECIPE_NAMES, type RecipeOptions } from './recipes.ts';
import { userModules } from './user-modules.ts';

export interface LoadedMigration {
  migration: api.Migration;
  record: MigrationRecord;
  /** Where the migration's own relative targets start. */
  dir: string;
  /** The migration's own, beside Drover's. */
  skills: Skill[];
}

const hashOf = (value: unknown): string => createHash('sha256').update(JSON.stringify(value)).digest('hex');

export async function loadMigration(name: string, flags: RecipeOptions): Promise<LoadedMigration> {
  const recipe = findRecipe(name);
  if (recipe) {
    const options = optionsFor(name, flags);
    const migration = await recipe.migration(options);
    const source = { recipe: name, options };
    return {
      migration,
      skills: [],
      dir: process.cwd(),
      record: { name: migration.name, source, hash: hashOf(source) },
    };
  }
  const file = resolve(name);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) {
    throw new DroverError('usage', `${name} is neither a recipe nor a file.`, adviceFor(name));
  }
  optionsFor(name, flags);
  return loadFile(file);
}

function adviceFor(name: string): string {
  if (existsSync(`${name}.ts`)) return `Did you mean ${name}.ts?`;
  return name === DEMO ? "The demo's rows go on under: drover serve demo" : `The recipes are: ${RECIPE_NAMES}.`;
}

/** The migration that the board's rows came from. */
export function loadRecorded({ source }: MigrationRecord): Promise<LoadedMigration> {
  const { recipe, options = {}, file } = source as { recipe?: string; options?: RecipeOptions; file?: string };
  return loadMigration(recipe ?? file ?? '', options);
}

/** A recipe has the same name as a file that extends it, and would merge without that file's freezes and reviews. */
export async function refuseToDropGuards(board: Board, { name, source }: MigrationRecord): Promise<void> {
  if (!(source as { recipe?: string }).recipe || !(await board.migrations()).includes(name)) return;
  const { file, guarded } = (await board.definitionOf(name)).source as { file?: string; guarded?: boolean };
  if (!guarded) return;
  throw new DroverError(
    'usage',
    `${name} was last run from ${file}, whose rules for merging the recipe lacks.`,
    'Run that file.',
  );
}

async function loadFile(file: string): Promise<LoadedMigration> {
  const bytes = readFileSync(file);
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw new DroverError('bad-migration', `${file} is not UTF-8 text.`, 'Save it as UTF-8.');
  }
  const jiti = await userModules(file);
  const earlier = new Set(Object.keys(jiti.cache));
  try {
    const { default: exported } = await jiti.import<{ default?: api.Migration }>(file);
    if (!exported) throw new Error('It has no default export. Write: export default defineMigration({ … })');
    const migration = api.defineMigration(exported);
    const imported = Object.keys(jiti.cache).filter((path) => !earlier.has(path) && !path.includes('/node_modules/'));
    // The next file may import the same ones, which must count towards its hash too.
    for (const path of imported) delete jiti.cache[path];
    const dir = dirname(file);
    const skills = [migration.repair?.skills ?? []].flat().flatMap((folder) => skillsIn(resolve(dir, folder)));
    // An edited skill may mend what the old one could not, so it counts as a changed definition.
    const files = new Set([
      file,
      ...imported,
      ...skills.flatMap((skill) => [skill.file, skill.ruleFile ?? skill.file]),
    ]);
    const hash = hashOf([...files].map((path) => readFileSync(path, 'utf8')));
    const { rollout, watch, merge, pullRequest, ci } = migration;
    const guards = [rollout, watch, merge?.review, merge?.requireOwner, pullRequest?.draft, ci?.rerun === false];
    const guarded = guards.some(Boolean) || undefined;
    return { migration, skills, dir, record: { name: migration.name, source: { file, guarded }, hash } };
  } catch (error) {
    if (codeOf(error) === 'bad-skill') throw error;
    throw new DroverError('bad-migration', `${file} cannot be loaded. ${messageOf(error)}`);
  }
}
