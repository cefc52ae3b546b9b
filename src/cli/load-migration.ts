import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { MigrationRecord } from '../board/board.ts';
import * as api from '../index.ts';
import { DroverError, messageOf } from '../model/errors.ts';
import * as recipes from '../recipes/index.ts';
import * as toolkit from '../toolkit.ts';
import { findRecipe, RECIPE_NAMES, type RecipeOptions } from './recipes.ts';

export interface LoadedMigration {
  migration: api.Migration;
  record: MigrationRecord;
  /** Where the migration's own relative targets start. */
  dir: string;
}

const hashOf = (value: unknown): string => createHash('sha256').update(JSON.stringify(value)).digest('hex');

export async function loadMigration(name: string, { to, from }: RecipeOptions): Promise<LoadedMigration> {
  const recipe = findRecipe(name);
  if (recipe) {
    const migration = await recipe.migration({ to, from });
    const source = { recipe: name, options: { to, from } };
    return { migration, dir: process.cwd(), record: { name: migration.name, source, hash: hashOf(source) } };
  }
  const file = resolve(name);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) {
    throw new DroverError('usage', `${name} is neither a recipe nor a file.`, `The recipes are: ${RECIPE_NAMES}.`);
  }
  if (to ?? from) throw new DroverError('usage', '--to and --from are for a recipe.', `Set them in ${name}.`);
  return loadFile(file);
}

async function loadFile(file: string): Promise<LoadedMigration> {
  const bytes = readFileSync(file);
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw new DroverError('bad-migration', `${file} is not UTF-8 text.`, 'Save it as UTF-8.');
  }
  const { createJiti } = await import('jiti');
  // The file gets this very Drover, wherever it lies and whatever is installed beside it.
  const virtualModules = { drover: api, 'drover/toolkit': toolkit, 'drover/recipes': recipes };
  const jiti = createJiti(file, { virtualModules, fsCache: false, interopDefault: false });
  const earlier = new Set(Object.keys(jiti.cache));
  try {
    const { default: exported } = await jiti.import<{ default?: api.Migration }>(file);
    if (!exported) throw new Error('It has no default export. Write: export default defineMigration({ … })');
    const migration = api.defineMigration(exported);
    const imported = Object.keys(jiti.cache).filter((path) => !earlier.has(path) && !path.includes('/node_modules/'));
    const hash = hashOf([...new Set([file, ...imported])].map((path) => readFileSync(path, 'utf8')));
    return { migration, dir: dirname(file), record: { name: migration.name, source: { file }, hash } };
  } catch (error) {
    throw new DroverError('bad-migration', `${file} cannot be loaded. ${messageOf(error)}`);
  }
}
