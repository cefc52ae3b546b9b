import { type Repo, type Step, step } from 'drover';
import { addNeeds } from './add-needs.ts';
import { reportBuilds } from './build-findings.ts';
import { runBuildozer } from './buildozer.ts';
import { upgradeGradle } from './gradle.ts';
import { moveToJava17 } from './java-17.ts';
import { upgradePoms } from './maven.ts';
import { modulesOf } from './modules.ts';
import { reportSettings } from './setting-findings.ts';
import { upgradeSettings } from './settings.ts';
import { reportSources } from './source-findings.ts';
import { upgradeSources } from './sources.ts';
import { Work } from './work.ts';
import { moveWrappers } from './wrappers.ts';

export { DEFAULT_VERSION } from './platform.ts';

export interface ScriptOptions {
  /** The version of Micronaut's platform. */
  to: string;
  /** Lines of a buildozer command file, such as `add deps @maven//:org_yaml_snakeyaml|//orders:lib`. */
  bazel?: { buildozer: readonly string[] };
}

/** The steps write only among `filesOf`, read any file, run no build, and change nothing the second time. */
export function upgradeSteps({ to, bazel }: ScriptOptions, filesOf: (repo: Repo) => readonly string[]): Step[] {
  const scripted = (name: string, run: (work: Work) => Promise<void>): Step =>
    step(name, (repo) => run(new Work(repo, filesOf(repo), to)));
  return [
    scripted('move the build to Micronaut 4', async (work) => {
      const modules = await modulesOf(work);
      await upgradePoms(work, modules);
      await upgradeGradle(work, modules);
    }),
    scripted('move to Java 17', async (work) => {
      const files = (await modulesOf(work)).flatMap((module) => (module.kind === 'other' ? [] : module.files));
      await moveToJava17(work, files);
      await moveWrappers(work, files);
    }),
    scripted('rewrite the sources', upgradeSources),
    scripted('rename the settings', upgradeSettings),
    ...(bazel ? [step('run buildozer', (repo) => runBuildozer(repo, bazel.buildozer))] : []),
    scripted('add the modules that were split out', addNeeds),
    // Last, so that its lines are those of the finished change.
    scripted('look for what is left', async (work) => {
      const modules = await modulesOf(work);
      for (const report of [reportBuilds, reportSources, reportSettings]) await report(work, modules);
    }),
  ];
}
