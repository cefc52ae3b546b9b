import { createHash } from 'node:crypto';
import type { Repo } from 'drover';
import { jvm } from 'drover/toolkit';
import { filesOfCopy } from '../layout/index.ts';
import { FROZEN_MARK, type PomFile } from '../layout/poms.ts';

/** The copy's POM with a comment that says what it is, and a digest of the copy. */
export function marked(xml: string, original: string, others: ReadonlyMap<string, Uint8Array>): string {
  const mark = `<!-- A frozen copy of ${original}, for what is still on Micronaut 3. It will be deleted, so make any edit in the original too. (${digestOf(xml, others)}) -->`;
  return jvm.splice(xml, jvm.insertion(jvm.readPom(xml).element.inner?.start ?? 0, `\n${mark}`));
}

/** A fix that went only into a copy is lost to whatever leaves that copy. */
export async function reportEdits(repo: Repo, copies: readonly PomFile[]): Promise<void> {
  for (const copy of new Set(copies)) {
    const others = new Map<string, Uint8Array>();
    for (const file of filesOfCopy(repo, copy)) if (file !== copy.file) others.set(file, await repo.readBytes(file));
    if (digestOf((await repo.read(copy.file)).replace(FROZEN_MARK, ''), others) === copy.frozen?.digest) continue;
    const message = 'This frozen copy was edited after it was made. Check that its original has the same edit.';
    repo.report({ code: 'frozen-copy-edited', file: copy.file, message, needsPerson: true });
  }
}

function digestOf(xml: string, others: ReadonlyMap<string, Uint8Array>): string {
  const digest = createHash('sha256').update(xml);
  for (const file of [...others.keys()].sort()) digest.update(`\0${file}\0`).update(others.get(file) ?? '');
  return digest.digest('hex').slice(0, 12);
}
