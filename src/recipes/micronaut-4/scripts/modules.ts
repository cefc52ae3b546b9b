import { posix } from 'node:path';
import { jvm } from 'drover/toolkit';
import { isMicronautGroup } from './platform.ts';
import { lineageOf, type PomFile, readPoms, sectionsOf } from './poms.ts';
import { unlessBroken, type Work } from './work.ts';

export interface Script {
  file: string;
  text: string;
}

export interface Module {
  /** Nothing for files that neither Maven nor Gradle builds. */
  build?: string;
  /** Those that the row owns. */
  files: string[];
  /** Another framework's module keeps its `javax`. A `plain` one has no framework. */
  kind: 'micronaut' | 'other' | 'plain';
  /** Its own dependencies and those that it inherits, without the transitive ones. */
  declared: (jvm.Coordinates & { forTests: boolean; atRunTime: boolean })[];
  /** Empty for Gradle. */
  lineage: PomFile[];
  /** Its own script, and the parts of others that apply to it. Empty for Maven. */
  scripts: Script[];
  catalog: Map<string, jvm.Coordinates>;
}

const OTHER_FRAMEWORK = /org\.springframework\.boot|io\.quarkus|io\.dropwizard|com\.android/;

export const isScript = (file: string): boolean => /\.gradle(\.kts)?$/.test(file);
export const isBazel = (file: string): boolean => /(^|\/)BUILD(\.bazel)?$|\.bzl$/.test(file);
export const isSource = (file: string): boolean => /\.(java|kt|groovy)$/.test(file);
export const isTest = (file: string): boolean => /(^|\/)src\/(it|test\w*|\w+Test)\//.test(file);

export const declares = (module: Module, name: RegExp): boolean =>
  module.declared.some((one) => name.test(jvm.nameOf(one)));

/** The row's files, by the module that each belongs to. */
export async function modulesOf(work: Work): Promise<Module[]> {
  const builds = work.repo.files.filter(jvm.isBuildFile);
  const poms = await readPoms(work);
  const byBuild = new Map<string | undefined, string[]>();
  for (const file of work.own) {
    // Where a folder has both builds, the script is a module of its own, with no sources.
    const build = jvm.isBuildFile(file) || poms.has(file) ? file : jvm.buildFileOf(file, builds);
    if (!byBuild.get(build)?.push(file)) byBuild.set(build, [file]);
  }
  const modules: Module[] = [];
  for (const [build, files] of byBuild) {
    const pom = poms.get(build ?? '');
    const lineage = pom ? lineageOf(pom, poms) : [];
    const gradle = build && isScript(build) ? await gradleModule(work, build) : undefined;
    const declared = build ? (gradle?.declared ?? lineage.flatMap(dependenciesOf)) : await labelled(work, files);
    const texts = [...lineage.map(({ text }) => text), ...(gradle?.texts ?? [])];
    if (build && texts.length === 0) texts.push(await work.peek(build));
    const written = texts.join('\n');
    const hasMicronaut = declared.some(({ group }) => isMicronautGroup(group));
    let kind: Module['kind'] = hasMicronaut ? 'micronaut' : OTHER_FRAMEWORK.test(written) ? 'other' : 'plain';
    if (kind !== 'micronaut' && /io\.micronaut/.test(kind === 'plain' ? written : (texts[0] ?? ''))) kind = 'micronaut';
    if (kind !== 'micronaut' && (await importsMicronaut(work, files))) kind = 'micronaut';
    modules.push({
      build,
      files,
      kind,
      declared,
      lineage,
      scripts: gradle?.scripts ?? [],
      catalog: gradle?.catalog ?? new Map(),
    });
  }
  return modules;
}

export const micronautModules = async (work: Work): Promise<Module[]> =>
  (await modulesOf(work)).filter(({ kind }) => kind === 'micronaut');

async function importsMicronaut(work: Work, files: readonly string[]): Promise<boolean> {
  for (const file of files.filter(isSource)) if (/import\s+io\.micronaut\./.test(await work.peek(file))) return true;
  return false;
}

const dependenciesOf = ({ pom }: PomFile): Module['declared'] =>
  sectionsOf(pom)
    .flatMap(({ dependencies }) => dependencies)
    .map((one) => ({
      ...one,
      forTests: jvm.textAt(one.element, 'scope') === 'test',
      atRunTime: jvm.textAt(one.element, 'scope') === 'runtime',
    }));

/** Micronaut's modules, by the labels that rules_jvm_external gives them. */
async function labelled(work: Work, files: readonly string[]): Promise<Module['declared']> {
  const declared: Module['declared'] = [];
  for (const file of files.filter(isBazel)) {
    for (const [, group = '', artifact = ''] of (await work.peek(file)).matchAll(
      /\/\/:(io_micronaut\w*?)_(micronaut_\w+)/g,
    )) {
      declared.push({
        group: group.replaceAll('_', '.'),
        artifact: artifact.replaceAll('_', '-'),
        forTests: false,
        atRunTime: false,
      });
    }
  }
  return declared;
}

async function gradleModule(
  work: Work,
  build: string,
): Promise<Pick<Module, 'declared' | 'scripts' | 'catalog'> & { texts: string[] }> {
  const read = async (file: string): Promise<Script> => ({ file, text: await work.peek(file) });
  const above = (name: RegExp): string[] =>
    work.repo.files.filter((file) => name.test(file) && build.startsWith(file.replace(name, '$1')));
  const scripts = [await read(build)];
  for (const file of above(/(^|\/)build\.gradle(\.kts)?$/).filter((one) => one !== build)) {
    const { text } = await read(file);
    const shared = unlessBroken(() => jvm.gradleBlocks(file, text))?.filter(({ path }) =>
      /^(sub|all)projects$/.test(path),
    );
    for (const { start, end } of shared ?? []) scripts.push({ file, text: text.slice(start, end) });
  }
  // A convention plugin is named by its file, and may apply others.
  const others = work.repo.files.filter((file) => isScript(file) && !/(^|\/)(build|settings)\.gradle/.test(file));
  for (const { text } of scripts) {
    for (const file of others.filter((one) => text.includes(posix.basename(one).replace(/\.gradle(\.kts)?$/, '')))) {
      if (!scripts.some((one) => one.file === file)) scripts.push(await read(file));
    }
  }
  const toml = above(/(^|\/)gradle\/libs\.versions\.toml$/).at(-1);
  const tomlText = toml ? await work.peek(toml) : '';
  const catalog = unlessBroken(() => jvm.catalogLibraries(toml ?? '', tomlText)) ?? new Map<string, jvm.Coordinates>();
  const declared = scripts
    .flatMap(({ file, text }) => unlessBroken(() => jvm.gradleDependencies(file, text, catalog)) ?? [])
    .filter(({ configuration }) => /(implementation|api|runtimeOnly|compileOnly)$/i.test(configuration))
    .map((one) => ({
      ...one,
      forTests: /test/i.test(one.configuration),
      atRunTime: /runtimeOnly/i.test(one.configuration),
    }));
  // A plugin behind an alias is spelt out, so that a look at the text finds it.
  const plugins = (unlessBroken(() => jvm.catalogEntries(toml ?? '', tomlText)) ?? []).filter(({ id }) => id);
  for (const script of scripts) {
    script.text = script.text.replace(/alias\(\s*libs\.plugins\.([\w.]+)\s*\)/g, (written, accessor: string) => {
      const id = plugins.find(({ alias }) => alias.replace(/[-_]/g, '.') === accessor)?.id?.text;
      return id ? `id("${id}")` : written;
    });
  }
  return { declared, scripts, catalog, texts: scripts.map(({ text }) => text) };
}

/** Micronaut's Gradle plugins put the platform on every class path. */
export const hasMicronautPlugin = ({ scripts }: Module): boolean =>
  scripts.some(({ text }) => /["']io\.micronaut\.(minimal\.)?(application|library)["']/.test(text));
