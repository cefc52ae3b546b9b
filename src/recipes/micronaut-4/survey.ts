import { hash } from 'node:crypto';
import type { RepoReader } from 'drover';
import { toFreeze } from './frozen/freeze.ts';
import { layoutOf } from './layout/index.ts';
import type { Module } from './layout/module.ts';
import type { Micronaut4Options } from './options.ts';
import { type Running, servicesIn } from './run-time/services.ts';

export const CLEAN_UP = 'clean-up';
export const MODULE = 'module';

/** All that the rows need to know of one commit. */
export interface Survey {
  /** Each after those that it uses. */
  modules: (Module & { key: string; running?: Running })[];
  hasCopies: boolean;
  needsCopies: boolean;
}

export async function surveyOf(repo: RepoReader, options: Micronaut4Options): Promise<Survey> {
  const layout = await layoutOf(repo, options);
  const slugs = [CLEAN_UP, ...layout.modules.map(slugOf)];
  const modules: Survey['modules'] = [];
  for (const module of layout.modules) {
    const slug = slugOf(module);
    const key =
      slugs.indexOf(slug) === slugs.lastIndexOf(slug) ? slug : `${slug}-${hash('sha1', module.dir).slice(0, 6)}`;
    modules.push({ ...module, key, running: module.pending ? await servicesIn(repo, layout, module) : undefined });
  }
  return { modules, hasCopies: layout.poms.all.some(({ frozen }) => frozen), needsCopies: toFreeze(layout).length > 0 };
}

/** A key is part of a branch's name. */
const slugOf = ({ dir }: Module): string =>
  dir
    .replace(/[^\w-]+/g, '-')
    .slice(-100)
    .replace(/^-+|-+$/g, '') || 'root';
