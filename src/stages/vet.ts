import { MASK, type Secrets } from '../integrations/secrets.ts';
import type { Proposal, Vetted } from '../migration/supervisor.ts';
import { DroverError } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import type { ModelWork } from '../model/model-work.ts';
import { changedLines } from '../verify/tamper/changed-lines.ts';
import { type FileKind, LOCKFILE } from '../verify/tamper/file-kind.ts';
import { inspect } from '../verify/tamper/inspect.ts';
import { changesDependencies, withOriginalSettings } from '../verify/tamper/manifest-edits.ts';
import { count, type Offence } from '../verify/tamper/offence.ts';
import { OTHER_MANIFEST } from '../verify/tamper/other-languages.ts';
import { editsBetween, type FileEdit, pathsBetween, pathsHolding, pathsIn } from '../workspace/file-edits.ts';
import type { Mirror } from '../workspace/mirror.ts';

interface VetBench {
  mirror: Mirror;
  base: string;
  secrets: Secrets;
  commands: readonly string[];
  diff(from: string, to: string): Promise<string>;
  refreshLockfile(tree: string): Promise<{ tree: string; findings: Finding[] }>;
}

const MAX_FILES = 200;
const LISTED = 10;
const JUDGING: readonly (FileKind | undefined)[] = ['test', 'settings', 'dependency'];

export async function filesBetween(mirror: Mirror, from: string, to: string): Promise<string[]> {
  return (await pathsBetween(mirror, from, to)).filter((path) => !LOCKFILE.test(path));
}

export async function vet(bench: VetBench, { by, before, after, scope }: Proposal): Promise<Vetted> {
  const { mirror, base, secrets, commands } = bench;
  const files = await filesBetween(mirror, before, after);
  if (files.length > MAX_FILES) {
    return { refusal: { code: 'change-too-large', message: `The edit changes over ${MAX_FILES} files.` } };
  }
  const edits = await editsBetween(mirror, before, after, files);
  const { offences, kinds } = await inspect({
    ...{ edits, scope, tracked: await pathsIn(mirror, before), read: (path) => mirror.read(before, path) },
    ...{ commands, mentioning: (text) => pathsHolding(mirror, before, text) },
    migrated: { edits: await editsBetween(mirror, base, before, files), diff: await bench.diff(base, before) },
  });
  const refused = [...edits.flatMap((edit) => leakIn(edit, secrets)), ...offences.filter((offence) => offence.refused)];
  if (refused[0]) {
    const lines = refused.slice(0, LISTED).map(({ file, what }) => `${file}: The edit ${what}.`);
    return { refusal: { code: refused[0].code, message: secrets.mask(lines.join('\n')) } };
  }

  const findings = offences.map(({ code, file, what }): Finding => {
    return { code, file, message: secrets.mask(`A model's edit ${what}.`), risk: 4, needsPerson: true };
  });
  const manifests = edits.filter(({ path }) => kinds.get(path) === 'manifest');
  const work: ModelWork = {
    ...{ by, before, files, judged: false, unaccounted: [] },
    changedLines: edits.map(changedLines).reduce((sum, { added, removed }) => sum + added.length + removed.length, 0),
    judges: [
      ...files.filter((path) => JUDGING.includes(kinds.get(path))).map((path) => ({ path })),
      ...manifests
        .filter(({ path }) => offences.some(({ file, code }) => file === path && code === 'gates-changed'))
        .map((edit) => ({ path: edit.path, text: edit.before === undefined ? undefined : withOriginalSettings(edit) })),
    ],
  };
  if (!manifests.some(changesDependencies) && !files.some((path) => OTHER_MANIFEST.test(path)))
    return { tree: after, work, findings };
  try {
    const refreshed = await bench.refreshLockfile(after);
    const moved: Finding = { code: 'dependency-fix', message: "A model's edit changes dependencies.", risk: 3 };
    return { tree: refreshed.tree, work, findings: [...findings, moved, ...refreshed.findings] };
  } catch (error) {
    if (error instanceof DroverError && error.code === 'lockfile-not-refreshed') return { refusal: error };
    throw error;
  }
}

/** A `command:` agent that was granted a key could otherwise publish it. */
function leakIn({ path, before = '', after = '' }: FileEdit, secrets: Secrets): Offence[] {
  const name = secrets.addedBy(before, `${path}\n${after}`);
  const masks = count(after, MASK) > count(before, MASK);
  const what = name ? `holds the value of ${name}` : masks && 'writes a mask in place of the secret that it stands for';
  return what ? [{ code: 'secret-in-change', file: path, what, refused: true }] : [];
}
