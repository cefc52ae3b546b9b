import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { machineTools } from '../support/part.ts';
import { WARM_CACHE } from '../support/registry.ts';
import type { User } from '../support/story.ts';

const MONOREPO = fileURLToPath(new URL('monorepo', import.meta.url));

/** The monorepo as a new repository, without these services, for a user with this machine's JDK and Maven. */
export async function shopOf(user: User, without: string[] = []) {
  Object.assign(user.env, machineTools(), { DROVER_CACHE: WARM_CACHE });
  const { stdout } = await execa({ cwd: MONOREPO })`git ls-files`;
  const isKept = (text: string) => !without.some((service) => text.includes(`services/${service}`));
  const files: Record<string, string> = {};
  for (const file of stdout.split('\n').filter(isKept)) files[file] = await readFile(join(MONOREPO, file), 'utf8');
  files['pom.xml'] = files['pom.xml'].split('\n').filter(isKept).join('\n');
  return user.repo('shop', files);
}
