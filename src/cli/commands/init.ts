import { writeFile } from 'node:fs/promises';
import { codeOf, DroverError } from '../../model/errors.ts';
import { TEMPLATES } from '../recipe-templates.ts';
import { isRecipe, RECIPE_NAMES, type RecipeOptions } from '../recipes.ts';
import { print } from '../views/text.ts';

export async function init(name: string, options: RecipeOptions): Promise<void> {
  if (!isRecipe(name))
    throw new DroverError('usage', `There is no recipe ${name}.`, `The recipes are: ${RECIPE_NAMES}.`);
  const { file, text } = TEMPLATES[name](options);
  await writeFile(file, text, { flag: 'wx' }).catch((error) => {
    throw codeOf(error) === 'EEXIST'
      ? new DroverError('file-exists', `${file} already exists.`, 'Move it first.')
      : error;
  });
  print(`Wrote ${file}. Try it with: drover run ${file} --dry-run <target...>`);
}
