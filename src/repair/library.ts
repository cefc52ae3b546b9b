import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import semver from 'semver';
import { DroverError } from '../model/errors.ts';
import { transplant } from './portable-patch.ts';
import { PATCH_FILE, readSkill, readText, type Skill } from './read-skill.ts';
import type { Match, Rule, RuleRepo } from './rule.ts';

type ImportModule = (file: string) => Promise<{ default?: unknown }>;

/** Knows what every skill matches. A rule's code is loaded only once its skill has matched. */
export class SkillLibrary {
  readonly #skills: Skill[];
  readonly #importModule: ImportModule;

  /** Of two skills with one name, the first counts. */
  constructor(skills: readonly Skill[], importModule: ImportModule) {
    this.#skills = skills.filter(({ name }, index) => skills.findIndex((skill) => skill.name === name) === index);
    this.#importModule = importModule;
  }

  /** A skill about Node has no business in a change that stays on its Node. */
  forChange({ from, to }: Match['node']): Skill[] {
    const moves = semver.major(from) !== semver.major(to);
    return this.#skills.filter(({ node }) => node === undefined || (moves && semver.satisfies(to, node)));
  }

  async ruleOf({ name, ruleFile }: Skill): Promise<Rule | undefined> {
    if (!ruleFile) return undefined;
    if (basename(ruleFile) === PATCH_FILE) return patchRule(name, readText(ruleFile));
    const rule = (await this.#importModule(ruleFile)).default as Rule | undefined;
    if (typeof rule?.inspect === 'function' || typeof rule?.fixes === 'function') return rule;
    throw new Error(`${ruleFile} must have: export default defineRule({ … })`);
  }
}

/** Nobody vouches that a patch changes no behaviour. */
function patchRule(name: string, patch: string): Rule {
  return {
    async fixes(reader) {
      const files = await transplant(patch, reader);
      const apply = async (repo: RuleRepo): Promise<void> => {
        for (const [path, text] of files ?? []) await repo.write(path, text);
        if ([...(files?.keys() ?? [])].some((path) => basename(path) === 'package.json')) await repo.refreshLockfile();
      };
      return files ? [{ kind: 'behaviour', summary: `Apply the patch of ${name}`, apply }] : [];
    },
  };
}

/** The skill that a folder is, or those in its subfolders. */
export function skillsIn(folder: string): Skill[] {
  const isSkill = (dir: string): boolean => existsSync(join(dir, 'SKILL.md'));
  if (isSkill(folder)) return [readSkill(folder)];
  const entries = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder).sort() : [];
  const skills = entries.map((name) => join(folder, name)).filter(isSkill);
  if (skills.length > 0) return skills.map(readSkill);
  throw new DroverError('bad-skill', `${folder} holds no skill.`, 'A skill is a folder with a SKILL.md.');
}
