import { posix } from 'node:path';
import type { RepoReader } from 'drover';
import { jvm } from 'drover/toolkit';
import { type Layout, ownFiles } from '../layout/index.ts';
import { isLeaf } from '../layout/maven.ts';
import { type Module, textOf } from '../layout/module.ts';
import type { PomFile } from '../layout/poms.ts';

/** A Maven module, or one project of a Gradle build. */
export interface Project {
  dir: string;
  /** What ships, by file. */
  sources: Map<string, string>;
  /** Its POM and that POM's parents. */
  lineage: PomFile[];
  /** Text that names its dependencies. */
  declared: string;
  mainClass?: string;
}

const SOURCE = /^(?:(.*)\/)?src\/main\/\w+\/.*\.(java|kt|groovy)$/;
const STARTS =
  /\bMicronaut\s*\.\s*(run|build)\b|\bstartApplication\b|import\s+(static\s+)?io\.micronaut\.runtime\.Micronaut\.|\bPicocliRunner\b/;
const MAIN_CLASS = /\bmainClass(?:Name|\.set)?[\s(=]{1,9}["']([\w.]+)["']/;

export async function projectsIn(repo: RepoReader, layout: Layout, module: Module): Promise<Project[]> {
  const files = ownFiles(repo, layout, module.dir);
  const pom = layout.poms.all.find((each) => each.dir === module.dir && isLeaf(each));
  const folders = new Map<string, Project['sources']>(pom && [[module.dir, new Map()]]);
  for (const file of files) {
    const [isSource, dir = '.'] = SOURCE.exec(file) ?? [];
    if (!isSource || (pom && dir !== module.dir)) continue;
    folders.set(dir, (folders.get(dir) ?? new Map()).set(file, await textOf(repo, file)));
  }
  const scriptIn = async (dir: string): Promise<string> => {
    const file = files.find((each) => /build\.gradle(\.kts)?$/.test(each) && posix.dirname(each) === dir);
    return file ? textOf(repo, file) : '';
  };
  const dependencies = (pom ? layout.poms.shapersOf(pom) : []).flatMap((each) => each.dependencies);
  const artifacts = dependencies.flatMap(({ artifact, element }) =>
    jvm.textAt(element, 'scope') === 'test' ? [] : artifact,
  );
  const projects: Project[] = [];
  for (const [dir, sources] of folders) {
    const script = await scriptIn(dir);
    const named = pom ? pom.properties.get('exec.mainClass')?.text : MAIN_CLASS.exec(script)?.[1];
    const main = [...sources].find(([, text]) => STARTS.test(text) && /\bmain\s*\(/.test(text));
    projects.push({
      ...{ dir, sources, lineage: pom ? layout.poms.lineageOf(pom) : [] },
      declared: [...artifacts, script, await scriptIn(module.dir)].join('\n'),
      mainClass: named && /^[\w.]+$/.test(named) ? named : main && classOf(...main),
    });
  }
  return projects;
}

function classOf(file: string, text: string): string {
  const name = posix.basename(file).replace(/\.\w+$/, '');
  const isTopLevel = file.endsWith('.kt') && /^(suspend\s+)?fun\s+main\b/m.test(text);
  return [/^\uFEFF?\s*package\s+([\w.]+)/m.exec(text)?.[1] ?? [], isTopLevel ? `${name}Kt` : name].flat().join('.');
}
