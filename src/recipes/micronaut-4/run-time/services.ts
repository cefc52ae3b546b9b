import { posix } from 'node:path';
import type { Finding, RepoReader } from 'drover';
import { jvm, type Service } from 'drover/toolkit';
import type { Layout } from '../layout/index.ts';
import { type Module, textOf } from '../layout/module.ts';
import { type Project, projectsIn } from './projects.ts';
import { routesIn } from './routes.ts';
import { startOf } from './start.ts';

/** What can be run of one module. */
export interface Running {
  /** `service` is missing where Drover does not know the build. */
  applications: { dir: string; service?: Service; paths: string[] }[];
  /** What no gate will see: `not-booted` and `not-asked`. */
  gaps: Finding[];
}

const SERVER = /micronaut[-.]http[-.]server|runtime[\s(]{1,9}["'](netty|jetty|tomcat|undertow)/;
const UNKNOWN_PATH = '/drover/no-such-path';

/** The applications of a module, each with the paths that its controllers answer, and those of its libraries. */
export async function servicesIn(repo: RepoReader, layout: Layout, module: Module): Promise<Running> {
  const own = await projectsIn(repo, layout, module);
  const libraries = own.filter(({ mainClass }) => !mainClass);
  const used = new Set(module.uses);
  for (const dir of used) {
    const library = layout.modules.find((other) => other.dir === dir);
    if (!library) continue;
    libraries.push(...(await projectsIn(repo, layout, library)));
    for (const further of library.uses) used.add(further);
  }

  const running: Running = { applications: [], gaps: [] };
  const unbooted = (file: string, why: string): number =>
    running.gaps.push({ code: 'not-booted', file, message: `${why}, so it was not started.`, risk: 3 });
  for (const project of own) {
    const { dir, mainClass, lineage } = project;
    if (!mainClass) continue;
    const parts = [project, ...libraries];
    const declared = parts.map((part) => part.declared).join('\n');
    const controllers = parts.flatMap(controllersOf);
    if (!SERVER.test(declared) && controllersOf(project).length === 0) {
      unbooted(dir, 'This application has no HTTP server');
      continue;
    }
    const prefix = await contextPathOf(repo, dir);
    const health = /micronaut[-.]management/.test(declared) ? `${prefix}/health` : undefined;
    const paths = [...new Set([UNKNOWN_PATH, ...controllers.flatMap(({ routes }) => routes)])];
    const service = module.tool === 'other' ? undefined : { ...startOf(module, { dir, lineage, mainClass }), health };
    running.applications.push({ dir, service, paths: paths.map((path) => prefix + path) });
    for (const { file } of controllers.filter(({ routes }) => routes.length === 0)) {
      const message = 'This controller has no GET route that Drover can read, so no request reaches it.';
      running.gaps.push({ code: 'not-asked', file, message, risk: 3 });
    }
  }
  const isUsed = layout.modules.some(({ uses }) => uses.includes(module.dir));
  const serves = own.some((project) => SERVER.test(project.declared) || controllersOf(project).length > 0);
  if (serves && !isUsed && own.every(({ mainClass }) => !mainClass))
    unbooted(module.dir, 'No main class was found here');
  return running;
}

function controllersOf({ sources }: Project): { file: string; routes: string[] }[] {
  return [...sources].flatMap(([file, text]) => {
    if (!/^(?![ \t]*(\/[/*]|\*)).*@(\w+\.)*Controller\b/m.test(text)) return [];
    try {
      return { file, routes: routesIn(file, text) };
    } catch {
      // Groovy has no grammar here, and the scripts say so where another file does not parse.
      return { file, routes: [] };
    }
  });
}

async function contextPathOf(repo: RepoReader, dir: string): Promise<string> {
  const names = ['yml', 'yaml', 'properties'].map((end) => posix.join(dir, `src/main/resources/application.${end}`));
  const file = names.find((each) => repo.files.includes(each));
  const text = file ? await textOf(repo, file) : '';
  const settings = file && /context-?path/i.test(text) ? jvm.settingsIn(file, text) : [];
  const path = String(settings.find(({ key }) => key === 'micronaut.server.context-path')?.value ?? '');
  return /^[\w./-]+$/.test(path) ? posix.join('/', path).replace(/\/$/, '') : '';
}
