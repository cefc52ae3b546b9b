import { jvm } from 'drover/toolkit';
import { withProperty } from './maven-coordinates.ts';
import { declares, hasMicronautPlugin, isBazel, isSource, type Module, micronautModules } from './modules.ts';
import { type Need, needsOf } from './needs.ts';
import { PLATFORM_GROUP, RELEASES } from './platform.ts';
import { reference, sourceOf } from './poms.ts';
import type { Work } from './work.ts';

export async function addNeeds(work: Work): Promise<void> {
  for (const module of await micronautModules(work)) {
    const { build } = module;
    const needs = await needsOf(work, module);
    if (needs.length === 0) continue;
    if (!build || !module.files.includes(build)) {
      await reportNeeds(work, module, needs);
      continue;
    }
    if (needs.some(({ artifact, scope }) => artifact === 'micronaut-validation' && scope !== 'test')) {
      const message =
        'This module has constraints and did not declare validation, so it is added. If nothing brought it before, they are now checked for the first time.';
      work.repo.report({ code: 'validation-added', message, file: build, risk: 3 });
    }
    const add = build.endsWith('.xml') ? toPom : toScript;
    // The first step has reported a build file that cannot be read.
    await work.edit(build, (text) => needs.reduce((now, need) => add(build, now, module, need), text), /$^/);
  }
}

/** For a build that is Bazel's, or another row's. A processor's label usually stands in a package of tools. */
async function reportNeeds(work: Work, { build, files }: Module, needs: readonly Need[]): Promise<void> {
  const missing: string[] = [];
  for (const need of needs) {
    const label = new RegExp(`//:${jvm.nameOf(need).replace(/\W/g, '_')}\\b`);
    let isNamed = false;
    for (const file of (need.isProcessor ? work.repo.files : files).filter(isBazel))
      isNamed ||= label.test(await work.peek(file));
    if (!isNamed) missing.push(jvm.nameOf(need));
  }
  if (missing.length === 0) return;
  const message = `On Micronaut 4, these sources need ${missing.join(', ')}. See that their build has them.`;
  const file = build ?? files.find(isBazel) ?? files.find(isSource);
  work.repo.report({ code: 'dependencies-needed', message, file, needsPerson: true });
}

function toPom(file: string, xml: string, module: Module, need: Need): string {
  jvm.readPom(xml, file);
  const release = RELEASES.get(need.group);
  const source = sourceOf(module.lineage);
  const parents = module.lineage.slice(1).map(({ text }) => text);
  // With no list of processors, and in Groovy, the compiler finds them on the class path. A first list would end that.
  const hasList = source === 'parent' || [xml, ...parents].some((text) => jvm.pomProcessors(text).length > 0);
  const isListed = need.isProcessor && hasList && !declares(module, /:micronaut-inject-groovy$/);
  const version = isListed || source === 'pins' ? (release ? reference(release.property) : need.version) : undefined;
  const added = isListed
    ? jvm.addPomProcessor(xml, { ...need, version }, parents)
    : jvm.addPomDependency(xml, { ...need, version, scope: need.isProcessor ? 'provided' : need.scope });
  return release && version && added !== xml ? withProperty(added, module, release) : added;
}

function toScript(file: string, text: string, module: Module, need: Need): string {
  const configuration = need.isProcessor ? processorConfiguration(module, need) : undefined;
  const declared = module.scripts.flatMap((script) => jvm.gradleDependencies(script.file, script.text, module.catalog));
  if (declared.some((one) => jvm.nameOf(one) === jvm.nameOf(need) && one.configuration === configuration)) return text;
  const reaches = configuration ? [configuration, 'mavenBom'] : ['implementation', 'api', 'mavenBom'];
  const isManaged =
    hasMicronautPlugin(module) ||
    declared.some((one) => one.group === PLATFORM_GROUP && reaches.includes(one.configuration));
  const version = isManaged ? undefined : (RELEASES.get(need.group)?.version ?? need.version);
  const configurations = configuration ? [configuration] : undefined;
  return jvm.addGradleDependency(file, text, { ...need, version }, { configurations, catalog: module.catalog });
}

function processorConfiguration({ scripts, files }: Module, { scope }: Need): string {
  const isGroovy = files.filter(isSource).every((file) => file.endsWith('.groovy'));
  const found = scripts.map(({ file, text }) => jvm.processorConfiguration(file, text));
  const name = isGroovy ? 'compileOnly' : (found.find((one) => one !== 'annotationProcessor') ?? 'annotationProcessor');
  if (scope !== 'test') return name;
  return name.startsWith('k') ? `${name}Test` : `test${name[0]?.toUpperCase()}${name.slice(1)}`;
}
