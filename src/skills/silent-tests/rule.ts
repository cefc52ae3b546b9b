import { posix } from 'node:path';
import { defineRule } from 'drover';
import { jvm } from 'drover/toolkit';
import { fixOf, isSource, micronautModules } from '../micronaut-modules.ts';

const LOST = /^No longer runs \([^)\n]*\):(.*)$/gm;

/** Micronaut's platform manages JUnit's own engines, and not TestNG's. */
const ENGINES: readonly { api: RegExp; engine: jvm.Coordinates }[] = [
  { api: /^org\.testng\./, engine: { group: 'org.junit.support', artifact: 'testng-engine', version: '1.0.6' } },
  {
    api: /^(org\.junit\.(Test|\*)$|junit\.framework\.TestCase$)/,
    engine: { group: 'org.junit.vintage', artifact: 'junit-vintage-engine' },
  },
];

export default defineRule({
  async fixes(repo, { output }) {
    const lost = [...output.matchAll(LOST)].map(([, id = '']) => new Set(id.match(/[\p{L}\w./-]+/gu)));
    const modules = await micronautModules(repo);
    const edits = new Map<string, string>();
    const added = new Set<string>();
    for (const { dir, buildFile, files } of modules) {
      // Two modules may have a class of one name.
      const own = lost.filter((words) => words.has(dir) || !modules.some((other) => words.has(other.dir)));
      const words = new Set(own.flatMap((each) => [...each]));
      const simpleNames = new Set([...words].map((word) => word.split('.').at(-1)));
      for (const file of files.filter(isSource)) {
        const { name } = posix.parse(file);
        if (!simpleNames.has(name)) continue;
        const source = await repo.read(file);
        if (!words.has([jvm.packageOf(file, source), name].filter(Boolean).join('.'))) continue;
        const imports = jvm.importsIn(file, source);
        for (const { engine } of ENGINES.filter(({ api }) => imports.some((one) => api.test(one.name)))) {
          const before = edits.get(buildFile) ?? (await repo.read(buildFile));
          const after = jvm.addDependency(buildFile, before, { ...engine, scope: 'test' });
          if (after === before) continue;
          edits.set(buildFile, after);
          added.add(engine.artifact);
        }
      }
    }
    return fixOf('dependency', `Add ${[...added].join(' and ')}, so that the tests run again`, edits);
  },
});
