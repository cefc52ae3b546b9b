import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';
import semver from 'semver';
import { parse } from 'yaml';
import { z } from 'zod';
import { DroverError, messageOf } from '../model/errors.ts';

/** One class of failure: a folder with a `SKILL.md` in the Agent Skills convention, and perhaps a rule. */
export interface Skill {
  name: string;
  description: string;
  guidance: string;
  /** Where set, the skill is only for changes that move to another major of Node, within this range. */
  node?: string;
  output: RegExp[];
  source: RegExp[];
  searches(path: string): boolean;
  file: string;
  ruleFile?: string;
}

/** A unified diff that serves as the skill's rule. */
export const PATCH_FILE = 'drover.patch';

const MAX_BYTES = 64 * 1024;
const FRONT_MATTER = /^\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)(.*)$/s;
const RULE_FILES = ['rule.ts', 'rule.mts', 'rule.js', 'rule.mjs', PATCH_FILE];
const CODE = '**/*.{js,cjs,mjs,jsx,ts,cts,mts,tsx,vue,svelte,coffee}';
/** Yarn's own files are megabytes that only Yarn may change. */
const NOT_OURS = ['**/node_modules/**', '**/.yarn/**', '**/.pnp.*'];

/** The convention allows only strings under `metadata`, so a list is one item a line. */
const lines = z.union([z.string(), z.array(z.string())]).transform((value) =>
  [value]
    .flat()
    .flatMap((text) => text.split('\n'))
    .map((line) => line.trim())
    .filter(Boolean),
);

const patterns = lines.transform((sources, { addIssue }) =>
  sources.flatMap((source) => {
    try {
      return new RegExp(source, 'm');
    } catch (error) {
      addIssue({ code: 'custom', message: messageOf(error) });
      return [];
    }
  }),
);

export const SKILL_NAME = z
  .string()
  .max(64)
  .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, 'Use lower-case letters and digits, joined by -');

const frontMatter = z.object({
  name: SKILL_NAME,
  description: z.string().trim().min(1).max(1024),
  metadata: z
    .object({
      'match-output': patterns.optional(),
      'match-source': patterns.optional(),
      'match-files': lines.optional(),
      node: z.string().refine(semver.validRange, 'Expected a range, such as ">=22"').optional(),
    })
    .default({}),
});

export function readSkill(folder: string): Skill {
  const file = join(folder, 'SKILL.md');
  try {
    const [, head, body = ''] = FRONT_MATTER.exec(readText(file)) ?? [];
    if (head === undefined) throw new Error('It must start with a name and a description between two lines of ---.');
    const { data, error } = frontMatter.safeParse(parse(head, { schema: 'failsafe' }));
    if (error) throw new Error(z.prettifyError(error));
    const { name, description, metadata } = data;
    return {
      ...{ name, description, file, guidance: body.trim(), node: metadata.node },
      output: metadata['match-output'] ?? [],
      source: metadata['match-source'] ?? [],
      searches: picomatch(metadata['match-files'] ?? CODE, { dot: true, ignore: NOT_OURS }),
      ruleFile: RULE_FILES.map((rule) => join(folder, rule)).find((rule) => existsSync(rule)),
    };
  } catch (error) {
    throw new DroverError('bad-skill', `${file} cannot be read. ${messageOf(error)}`);
  }
}

export function readText(file: string): string {
  if (statSync(file).size > MAX_BYTES) throw new Error('It is over 64 KB.');
  const bytes = readFileSync(file);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('Save it as UTF-8.');
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
}
