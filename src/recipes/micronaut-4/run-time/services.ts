import { posix } from 'node:path';
import type { RepoReader } from 'drover';
import { jvm, type Service, type ServiceRequest } from 'drover/toolkit';
import { type Layout, ownFiles } from '../layout/index.ts';
import { isLeaf } from '../layout/maven.ts';
import { type Module, textOf } from '../layout/module.ts';
import { routesIn } from './routes.ts';
import { startOf } from './start.ts';

export interface Found {
  dir: string;
  hasServer: boolean;
  /** Nothing where Drover does not know the build. */
  service?: Service;
  requests: ServiceRequest[];
}

const SOURCE = /^(?:(.*)\/)?src\/main\/\w+\/.*\.(java|kt|groovy)$/;
const STARTS =
  /\bMicronaut\s*\.\s*(run|build)\b|\bstartApplication\b|import\s+(static\s+)?io\.micronaut\.runtime\.Micronaut\.|\bPicocliRunner\b/;
const SERVER = /micronaut[-.]http[-.]server|runtime[\s(]{1,9}["'](netty|jetty|tomcat|undertow)/;
const UNKNOWN_PATH = '/drover/no-such-path';

/** The applications of a module, each with the requests that its controllers answer. */
export async function servicesIn(repo: RepoReader, layout: Layout, module: Module): Promise<Found[]> {
  const files = ownFiles(repo, layout, module.dir);
  const projects = new Map<string, Map<string, string>>();
  for (const file of files) {
    const [isSource, dir = '.'] = SOURCE.exec(file) ?? [];
    if (!isSource || (module.tool === 'maven' && dir !== module.dir)) continue;
    projects.set(dir, (projects.get(dir) ?? new Map()).set(file, await textOf(repo, file)));
  }
  const pom = layout.poms.all.find((each) => each.dir === module.dir && isLeaf(each));
  const lineage = pom ? layout.poms.lineageOf(pom) : [];
  const found: Found[] = [];
  for (const [dir, sources] of projects) {
    const main = [...sources].find(([, text]) => STARTS.test(text) && /\bmain\s*\(/.test(text));
    if (!main) continue;
    const scripts = files.filter(
      (file) => /build\.gradle(\.kts)?$/.test(file) && [dir, module.dir].includes(posix.dirname(file)),
    );
    const declared = [
      ...lineage.flatMap(({ dependencies }) =>
        dependencies.flatMap(({ artifact, element }) => (jvm.textAt(element, 'scope') === 'test' ? [] : artifact)),
      ),
      ...(await Promise.all(scripts.map((file) => textOf(repo, file)))),
    ].join('\n');
    const routes = [...sources].flatMap(([file, text]) =>
      text.includes('@Controller') ? readableRoutes(file, text) : [],
    );
    const prefix = await contextPathOf(repo, files, dir);
    const health = /micronaut[-.]management/.test(declared) ? `${prefix}/health` : undefined;
    const service = { ...startOf(module, { dir, lineage, mainClass: mainClassOf(...main) }), health };
    const requests = [...new Set([UNKNOWN_PATH, ...routes])].map((path) => ({ path: prefix + path }));
    found.push({
      dir,
      requests,
      hasServer: SERVER.test(declared) || routes.length > 0,
      service: module.tool === 'other' ? undefined : service,
    });
  }
  return found;
}

/** The scripts say so where a file does not parse. */
function readableRoutes(file: string, text: string): string[] {
  try {
    return routesIn(file, text);
  } catch {
    return [];
  }
}

function mainClassOf(file: string, text: string): string {
  const name = posix.basename(file).replace(/\.\w+$/, '');
  const isTopLevel = file.endsWith('.kt') && /^(suspend\s+)?fun\s+main\b/m.test(text);
  return [/^\uFEFF?\s*package\s+([\w.]+)/m.exec(text)?.[1] ?? [], isTopLevel ? `${name}Kt` : name].flat().join('.');
}

async function contextPathOf(repo: RepoReader, files: readonly string[], dir: string): Promise<string> {
  const resources = posix.join(dir, 'src/main/resources');
  const file = ['yml', 'yaml', 'properties']
    .map((end) => `${resources}/application.${end}`)
    .find((each) => files.includes(each));
  const text = file ? await textOf(repo, file) : '';
  const settings = file && /context-?path/i.test(text) ? jvm.settingsIn(file, text) : [];
  const path = String(settings.find(({ key }) => key === 'micronaut.server.context-path')?.value ?? '');
  return /^[\w./-]+$/.test(path) ? posix.join('/', path).replace(/\/$/, '') : '';
}
