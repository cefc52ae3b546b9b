import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { SkillLibrary, skillsIn } from '../repair/library.ts';
import type { Skill } from '../repair/read-skill.ts';
import { PACKAGE_DIR } from './settings.ts';
import { userModules } from './user-modules.ts';

const BUILT_IN = join(PACKAGE_DIR, 'dist/skills');

/** The migration's own skills, and then Drover's. */
export function skillLibrary(own: readonly Skill[], warn: (text: string) => void): SkillLibrary {
  for (const { file } of own.filter(({ output, source }) => output.length + source.length === 0)) {
    warn(`Warning: ${file} has no match-output or match-source under metadata, so it never matches.`);
  }
  return new SkillLibrary([...own, ...skillsIn(BUILT_IN)], async (file) =>
    file.startsWith(BUILT_IN) ? import(pathToFileURL(file).href) : (await userModules(file)).import(file),
  );
}
