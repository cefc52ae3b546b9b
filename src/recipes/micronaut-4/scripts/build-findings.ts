import type { Finding } from 'drover';
import { jvm } from 'drover/toolkit';
import { wishOfEntry } from './catalog.ts';
import { isDropped } from './coordinates.ts';
import { gradleVariables, isCatalog } from './gradle.ts';
import * as gradle from './gradle-versions.ts';
import { namesJdk, oldJdksIn } from './java-17.ts';
import * as maven from './maven-versions.ts';
import { isScript, type Module } from './modules.ts';
import { DEFAULT_VERSION, isMicronautGroup, JAVA, RELEASES } from './platform.ts';
import { artifactsOf, readPoms, resolve, sourceOf } from './poms.ts';
import { unlessBroken, type Work } from './work.ts';
import { isWrapper, oldWrapper } from './wrappers.ts';

type Found = [at: number, finding: Finding];

const stillOld = (old: string, wanted: string): Finding => ({
  code: 'version-not-moved',
  message: `This is still ${old}, and Micronaut 4 wants ${wanted}. It is set outside this change, or shared with something else.`,
  needsPerson: true,
});

export async function reportBuilds(work: Work, modules: readonly Module[]): Promise<void> {
  const built = new Set([...(await readPoms(work)).values()].map(({ pom }) => jvm.nameOf(pom)));
  const variables = await gradleVariables(work);
  const ofArtifact = (at: number, artifact: jvm.Coordinates): Found[] =>
    built.has(jvm.nameOf(artifact)) ? [] : artifactFindings(artifact, work.to).map((finding) => [at, finding]);
  for (const module of modules.filter(({ kind }) => kind !== 'other')) {
    for (const file of module.files) {
      const isOfBuild = isScript(file) || isCatalog(file) || isWrapper(file) || namesJdk(file) || file === module.build;
      // The step that could not read a file has said so.
      const text = isOfBuild ? await work.repo.read(file).catch(() => undefined) : undefined;
      if (text === undefined || text.includes('\0')) continue;
      const found = unlessBroken((): Found[] => {
        if (namesJdk(file) || isWrapper(file)) return inToolchain(file, text);
        if (isCatalog(file)) return inCatalog(file, text, work.to, ofArtifact);
        if (module.kind !== 'micronaut') return [];
        if (!isScript(file)) return inPom(module, work.to, ofArtifact);
        const old = gradle.sitesIn(file, text, work.to).flatMap(({ start, text: written, wish }): Found[] => {
          const values = variables.get(gradle.variableIn(written) ?? '');
          const isComputed = !values && !/^\d/.test(written) && wish('3') === work.to;
          const value = values?.find(wish);
          if (isComputed)
            return [
              [
                start,
                {
                  code: 'version-not-moved',
                  message: `Micronaut's version is computed here. Make it ${work.to}.`,
                  needsPerson: true,
                },
              ],
            ];
          return value ? [[start, stillOld(value, wish(value) ?? '')]] : [];
        });
        return [...old, ...jvm.gradleDependencies(file, text).flatMap((one) => ofArtifact(one.start, one))];
      });
      for (const [at, finding] of found ?? []) await work.report(file, at, finding);
    }
  }
}

function artifactFindings(artifact: jvm.Coordinates, to: string): Finding[] {
  const name = jvm.nameOf(artifact);
  if (isDropped(artifact)) {
    return [
      {
        code: 'module-dropped',
        message: `Micronaut 4's platform has no ${name}. Choose what replaces it.`,
        needsPerson: true,
      },
    ];
  }
  if (
    !isMicronautGroup(artifact.group) &&
    /micronaut/i.test(name) &&
    !/plugin|parent|codegen/.test(artifact.artifact)
  ) {
    const message = `If ${name} was built with Micronaut 3, Micronaut 4 will not find its beans, and will not say so. Check its version.`;
    return [{ code: 'library-of-micronaut-3', message, needsPerson: true }];
  }
  if (to === DEFAULT_VERSION || !artifact.version || artifact.version !== RELEASES.get(artifact.group)?.version)
    return [];
  const message = `${name} is at ${artifact.version}, as in Micronaut ${DEFAULT_VERSION}. Set the version that ${to} has.`;
  return [{ code: 'version-of-other-platform', message, needsPerson: true }];
}

function inPom(
  { lineage }: Module,
  to: string,
  ofArtifact: (at: number, artifact: jvm.Coordinates) => Found[],
): Found[] {
  const [own] = lineage;
  if (!own) return [];
  const { pom } = own;
  const found = maven.sitesIn(pom, to).flatMap(({ element, wish }): Found[] => {
    const { value = '' } = resolve(element.text, lineage);
    const wanted = wish(value);
    return wanted ? [[element.outer.start, stillOld(value, wanted)]] : [];
  });
  const top = lineage.at(-1)?.pom.parent;
  if (lineage.length > 1 && top?.group === 'io.micronaut')
    found.push([pom.parent?.element.outer.start ?? 0, stillOld(`a child of Micronaut ${top.version}`, to)]);
  if (sourceOf(lineage) === 'elsewhere' && pom.dependencies.some(({ group }) => isMicronautGroup(group))) {
    const message = `Micronaut's version comes from a parent or a BOM outside this repository. Move that one to a release for Micronaut 4.`;
    found.push([pom.parent?.element.outer.start ?? 0, { code: 'version-not-moved', message, needsPerson: true }]);
  }
  const resolved = (one: jvm.Declared): jvm.Coordinates => ({
    ...one,
    group: /^\$\{(project\.)?groupId\}$/.test(one.group) ? pom.group : one.group,
    version: one.version && resolve(one.version, lineage).value,
  });
  return [...found, ...artifactsOf(pom).flatMap((one) => ofArtifact(one.element.outer.start, resolved(one)))];
}

function inCatalog(
  file: string,
  text: string,
  to: string,
  ofArtifact: (at: number, artifact: jvm.Coordinates) => Found[],
): Found[] {
  return jvm.catalogEntries(file, text).flatMap((entry): Found[] => {
    const { group, artifact, version, start, end } = entry;
    const rich = /(?:strictly|require|prefer)\s*=\s*["']([^"']+)/.exec(text.slice(start, end))?.[1];
    const wanted = rich && wishOfEntry(entry, to)?.(rich);
    if (rich && wanted) return [[start, stillOld(rich, wanted)]];
    return group && artifact
      ? ofArtifact(start, { group: group.text, artifact: artifact.text, version: version?.text })
      : [];
  });
}

function inToolchain(file: string, text: string): Found[] {
  if (isWrapper(file)) {
    const old = oldWrapper(file, text);
    const message = `This wrapper is too old for Micronaut 4, and checks its download. Set the new sum and ${old?.text.split('/').at(-1)}.`;
    return old?.isChecked ? [[old.start, { code: 'wrapper-not-moved', message, needsPerson: true }]] : [];
  }
  return oldJdksIn(file, text).map(({ start, end }) => [
    start,
    {
      code: 'jdk-not-moved',
      message: `Micronaut 4 needs Java ${JAVA}. Choose what replaces ${text.slice(start, end)}.`,
      needsPerson: true,
    },
  ]);
}
