import { posix } from 'node:path';
import { jvm } from 'drover/toolkit';
import type { PomFile, Poms } from '../layout/poms.ts';

const DEFAULT_PARENT = '../pom.xml';

/** The text of `pom`, to be saved as `file`, with each POM of the repository that it names swapped for another. */
export function repointed(
  xml: string,
  poms: Poms,
  pom: PomFile,
  file: string,
  swap: (to: PomFile) => Pick<PomFile, 'file' | 'artifact'> | undefined,
): string {
  const swaps = poms.referencesIn(pom).flatMap(({ element, to, isLocal }) => {
    const other = isLocal ? swap(to) : undefined;
    return other ? { element, other } : [];
  });
  const names = swaps.flatMap(({ element, other }) =>
    jvm.all(element, 'artifactId').map((name) => jvm.textSplice(xml, name, other.artifact)),
  );
  const text = jvm.splice(xml, ...names);
  const parent = swaps.find(({ element }) => element.name === 'parent')?.other;
  return parent ? withParentAt(text, posix.relative(posix.dirname(file), parent.file)) : text;
}

function withParentAt(xml: string, path: string): string {
  const parent = jvm.readPom(xml).parent?.element;
  const [written] = jvm.all(parent, 'relativePath');
  if (written) return path === DEFAULT_PARENT ? jvm.remove(xml, written) : jvm.setText(xml, written, path);
  return parent && path !== DEFAULT_PARENT ? jvm.addChild(xml, parent, jvm.tag('relativePath', path)) : xml;
}
