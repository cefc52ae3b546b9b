import type { Repo, RepoReader } from 'drover';
import { briefOf, prepares } from './brief.ts';
import { toFreeze } from './frozen/freeze.ts';
import { gradleHoldsBack } from './layout/gradle.ts';
import { layoutOf, sharedFiles } from './layout/index.ts';
import { holdsBack, isLeaf } from './layout/maven.ts';
import { textOf } from './layout/module.ts';
import type { Micronaut4Options } from './options.ts';
import { CLEAN_UP, MODULE } from './survey.ts';

/** `true`, or why the row has nothing to do. */
export async function applies(repo: RepoReader, options: Micronaut4Options): Promise<true | string> {
  const layout = await layoutOf(repo, options);
  const { row } = repo;
  if (row.kind === CLEAN_UP) return layout.poms.all.some(({ frozen }) => frozen) || 'There is no frozen copy.';
  if (!prepares(row)) {
    const dir = briefOf(row)?.dir;
    const moves = layout.modules.some((module) => module.pending && (dir === module.dir || row.kind !== MODULE));
    return moves || 'It has no module on Micronaut 3.';
  }
  if (toFreeze(layout).length > 0) return true;
  for (const file of options.modules ? [] : sharedFiles(repo, layout)) {
    if (file.endsWith('.java-version') || /^[ \t]*java(-version)?\s*[=: ]/m.test(await textOf(repo, file))) return true;
  }
  return 'Its modules share nothing that must move first. Each has a row of its own.';
}

/** A module that stayed on Micronaut 3 would pass every gate. */
export async function hasMoved(repo: Repo, options: Micronaut4Options): Promise<true | string> {
  const brief = briefOf(repo.row);
  if (!brief) return true;
  const { poms, modules } = await layoutOf(repo, options);
  for (const { dir, tool } of modules.filter((module) =>
    repo.row.kind === MODULE ? module.dir === brief.dir : true,
  )) {
    const pom = poms.all.find((each) => each.dir === dir && isLeaf(each));
    const why = tool === 'gradle' ? await gradleHoldsBack(repo, dir) : pom && holdsBack(poms, pom);
    if (why) return `${dir === '.' ? 'The project' : dir} is not on Micronaut 4: ${why}.`;
  }
  return true;
}
