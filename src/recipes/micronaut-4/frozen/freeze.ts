import { posix } from 'node:path';
import type { Repo } from 'drover';
import { isWithin, jvm } from 'drover/toolkit';
import { filesOfCopy, type Layout } from '../layout/index.ts';
import { isLeaf, mentionsMicronaut } from '../layout/maven.ts';
import { textOf } from '../layout/module.ts';
import { FROZEN, type PomFile, type Poms, sectionsOf } from '../layout/poms.ts';
import { marked } from './mark.ts';
import { repointed } from './repoint.ts';

/** What cannot move without breaking a module that has yet to: its libraries, its parents and its BOMs. */
export function toFreeze({ poms, modules }: Layout): PomFile[] {
  const copied = new Set(poms.all.map(({ frozen }) => frozen?.original));
  const waiting = waitingIn({ poms, modules });
  const used = new Set(modules.flatMap(({ pending, builtFrom }) => (pending ? builtFrom : [])));
  const libraries = waiting.filter(({ dir }) => used.has(dir));
  const bears = (pom: PomFile): boolean =>
    mentionsMicronaut(pom) || poms.referencesIn(pom).some(({ to }) => libraries.includes(to));
  const shapers = [...new Set(waiting.flatMap((pom) => poms.shapersOf(pom).slice(1)))];
  return [...shapers.filter((pom) => poms.shapersOf(pom).some(bears)), ...libraries].filter(
    ({ file, frozen }) => !frozen && !copied.has(file),
  );
}

/** Leaves every module that has yet to move building on copies, so that each original can move by itself. */
export async function freeze(repo: Repo, layout: Layout): Promise<void> {
  const { poms } = layout;
  const originals = toFreeze(layout);
  const toCopies = async (pom: PomFile, file: string): Promise<string> =>
    repointed(await repo.read(pom.file), poms, pom, file, (to) => (originals.includes(to) ? copyOf(to) : undefined));

  for (const pom of originals) {
    const copy = copyOf(pom);
    if (await repo.exists(isLeaf(pom) ? posix.dirname(copy.file) : copy.file))
      throw new Error(`The frozen copy of ${pom.file} needs the place of ${copy.file}.`);
    const files = new Map<string, Uint8Array>();
    for (const file of filesOfCopy(repo, pom).filter((each) => each !== pom.file))
      files.set(pom.dir + FROZEN + file.slice(pom.dir.length), await repo.readBytes(file));
    for (const [file, bytes] of files) await repo.write(file, bytes);
    await repo.write(copy.file, marked(renamed(await toCopies(pom, copy.file), copy.artifact), pom.file, files));
  }
  for (const pom of waitingIn(layout)) await repo.write(pom.file, await toCopies(pom, pom.file));
  for (const pom of originals) await enlist(repo, poms, pom);
  await reportPartialCopies(repo, originals);
}

/** No gate builds an image, and one that takes only some files would lack the copies. */
async function reportPartialCopies(repo: Repo, originals: readonly PomFile[]): Promise<void> {
  const paths = originals.map((pom) => (isLeaf(pom) ? pom.dir : pom.file));
  const isOriginal = (word: string): boolean => paths.some((path) => isWithin(path, word.replace(/^\.\//, '')));
  for (const file of repo.files.filter((each) =>
    /(^|\/)([^/]*(Docker|Container)file[^/]*|\.dockerignore)$/i.test(each),
  )) {
    const lines = (await textOf(repo, file)).split('\n');
    const index = lines.findIndex(
      (line) => /^\s*(COPY|ADD|!)/i.test(line) && line.split(/[\s"',![\]]+/).some(isOriginal),
    );
    const message =
      'This takes a file that now has a frozen copy. An image that is built from source needs the copy too.';
    if (index >= 0) repo.report({ code: 'copy-left-out', file, line: index + 1, message, needsPerson: true });
  }
}

const waitingIn = ({ poms, modules }: Layout): PomFile[] =>
  poms.all.filter((pom) => isLeaf(pom) && modules.some(({ dir, pending }) => pending && dir === pom.dir));

const copyOf = (pom: PomFile): Pick<PomFile, 'file' | 'artifact'> => ({
  file: isLeaf(pom) ? `${pom.dir}${FROZEN}/pom.xml` : posix.join(pom.dir, `pom${FROZEN}.xml`),
  artifact: pom.artifact + FROZEN,
});

/** A copy builds no modules: they stay its original's. */
function renamed(xml: string, artifact: string): string {
  const pom = jvm.readPom(xml);
  return jvm.splice(
    xml,
    ...jvm.all(pom.element, 'artifactId').map((element) => jvm.textSplice(xml, element, artifact)),
    ...sectionsOf(pom).flatMap(({ element }) =>
      jvm.all(element, 'modules').map(({ outer }) => jvm.removal(xml, outer)),
    ),
  );
}

/** Wherever the original is built, its copy is, so that `mvn install` and `deploy` still give whole artifacts. */
async function enlist(repo: Repo, poms: Poms, original: PomFile): Promise<void> {
  const aggregator = poms.aggregatorOf(original) ?? original;
  const xml = await repo.read(aggregator.file);
  const entries = sectionsOf(jvm.readPom(xml)).flatMap(({ modules }) => modules);
  const entry = entries.find(({ text }) => poms.at(aggregator, text) === original) ?? entries[0];
  const path = posix.relative(aggregator.dir, copyOf(original).file).replace(/\/pom\.xml$/, '');
  if (entry) await repo.write(aggregator.file, jvm.insertBefore(xml, entry, jvm.tag('module', path)));
}
