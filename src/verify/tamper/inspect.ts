import type { FileEdit } from '../../workspace/file-edits.ts';
import { holdsLiteral, newLiterals, objectionsToCode } from './code-edits.ts';
import { CODE, type FileKind, filesRunBy, kindOf, type Layout } from './file-kind.ts';
import { manifestIn, objectionsToManifest } from './manifest-edits.ts';
import { doubt, type Objection, type Offence, refuse } from './offence.ts';
import { objectionToTestEdit } from './test-edits.ts';
import { matcherOf } from './touches.ts';
import { undoing } from './undoing.ts';

/** A model's edit, and the repository as it was before it. */
export interface Scene {
  edits: readonly FileEdit[];
  /** What the migration had done to the same files. */
  migrated: readonly FileEdit[];
  tracked: readonly string[];
  read(path: string): Promise<string | undefined>;
  /** The globs of what may change. A step with none may change anything, and a repair only source and dependencies. */
  scope: readonly string[] | 'anything' | 'source';
}

export interface Inspection {
  offences: Offence[];
  kinds: Map<string, FileKind>;
}

const MAX_FILES_READ = 100;

/** Looks for every way that Drover knows of to turn a gate green without mending anything. It runs no code. */
export async function inspect(scene: Scene): Promise<Inspection> {
  const { edits, tracked } = scene;
  const layout = { tracked, scripted: await scriptedFiles(scene) };
  // By its old text, so that an edit cannot make a test stop counting as one.
  const kinds = new Map(edits.map(({ path, before, after }) => [path, kindOf(path, before ?? after ?? '', layout)]));
  const offences: Offence[] = [];
  for (const edit of edits) {
    const kind = kinds.get(edit.path) ?? 'other';
    const objections = [
      undoing(
        edit,
        scene.migrated.find(({ path }) => path === edit.path),
      ),
      outOfScope(edit, kind, scene.scope),
      ...objectionsByKind(edit, kind),
      ...(CODE.test(edit.path) || kind === 'source' ? objectionsToCode(edit, kind === 'source') : []),
      kind === 'source' ? await specialCase(edit, scene, layout) : undefined,
    ];
    offences.push(...objections.flatMap((objection) => (objection ? { ...objection, file: edit.path } : [])));
  }
  return { offences, kinds };
}

function objectionsByKind(edit: FileEdit, kind: FileKind): (Objection | undefined)[] {
  if (edit.opaque === 'link') return [refuse('out-of-scope', 'adds or changes a link')];
  if (kind === 'installer') return [refuse('installer-changed', 'changes where packages come from')];
  if (kind === 'manifest' && edit.opaque && edit.opaque !== 'mode') return [refuse('gates-changed', 'garbles it')];
  const unreadable = edit.opaque && (edit.opaque === 'mode' ? "changes the file's mode" : 'cannot be read as text');
  const byKind: Partial<Record<FileKind, () => (Objection | undefined)[]>> = {
    test: () => [objectionToTestEdit(edit)],
    manifest: () => objectionsToManifest(edit),
    settings: () => [doubt('gates-changed', 'changes settings or a script that the gates or CI may use')],
    dependency: () => [doubt('assertions-patched', 'patches a dependency')],
  };
  return [...(byKind[kind]?.() ?? []), unreadable ? doubt('code-hidden', unreadable) : undefined];
}

function outOfScope({ path, after }: FileEdit, kind: FileKind, scope: Scene['scope']): Objection | undefined {
  if (typeof scope !== 'string') {
    return matcherOf(scope)(path) ? undefined : refuse('outside-touches', `is outside: ${scope.join(', ')}`);
  }
  if (scope === 'anything') return undefined;
  if (kind === 'other') return doubt('out-of-scope', 'changes a file that is no source code');
  return kind === 'source' && after === undefined ? doubt('out-of-scope', 'deletes source code') : undefined;
}

async function specialCase(edit: FileEdit, { tracked, read }: Scene, layout: Layout): Promise<Objection | undefined> {
  const literals = newLiterals(edit);
  if (literals.length === 0) return undefined;
  const stem = edit.path.replace(/^.*\/|\..*$/g, '');
  const tests = tracked.filter((path) => kindOf(path, '', layout) === 'test' && CODE.test(path));
  const nearestFirst = tests.toSorted((a, b) => Number(b.includes(stem)) - Number(a.includes(stem)));
  for (const path of nearestFirst.slice(0, MAX_FILES_READ)) {
    const text = (await read(path)) ?? '';
    const shared = literals.find((literal) => holdsLiteral(text, literal));
    if (shared) return doubt('special-case', `spells out ${shared}, which ${path} holds too`);
  }
  return undefined;
}

/** Those of the packages that hold an edited file. */
async function scriptedFiles({ edits, tracked, read }: Scene): Promise<Set<string>> {
  const manifests = tracked
    .filter((path) => /(^|\/)package\.json$/.test(path))
    .filter((manifest) => edits.some(({ path }) => path.startsWith(manifest.slice(0, -'package.json'.length))));
  const files = new Set<string>();
  for (const manifest of manifests) {
    const scripts = { ...(manifestIn(await read(manifest))?.scripts as object) };
    for (const file of filesRunBy(manifest, scripts)) files.add(file);
  }
  return files;
}
