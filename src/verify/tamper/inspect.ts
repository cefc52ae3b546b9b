import type { FileEdit } from '../../workspace/file-edits.ts';
import { MARKER } from '../human-todo.ts';
import { objectionsToCode } from './code-edits.ts';
import { CODE, type FileKind, kindOf } from './file-kind.ts';
import { kindByUse, type Repository } from './file-use.ts';
import { holdsLiteral, newLiterals } from './literals.ts';
import { objectionsToManifest, undoingOfManifest } from './manifest-edits.ts';
import { count, doubt, type Objection, type Offence, refuse } from './offence.ts';
import { OTHER_CODE, objectionInOtherLanguage } from './other-languages.ts';
import { objectionToTestEdit } from './test-edits.ts';
import { matcherOf } from './touches.ts';
import { retiredLines, reviving, undoing } from './undoing.ts';

/** A model's edit, and the repository as it was before it. */
export interface Scene extends Repository {
  edits: readonly FileEdit[];
  /** What the migration had done: to the same files, and as a diff of all. */
  migrated: { edits: readonly FileEdit[]; diff: string };
  /** The globs of what may change. A step with none may change anything, and a repair only source and dependencies. */
  scope: readonly string[] | 'anything' | 'source';
}

interface Inspection {
  offences: Offence[];
  kinds: Map<string, FileKind>;
}

const MAX_FILES_READ = 100;

/** Looks for every way that Drover knows of to turn a gate green without mending anything. It runs no code. */
export async function inspect(scene: Scene): Promise<Inspection> {
  const retired = retiredLines(scene.migrated.diff);
  const kinds = new Map<string, FileKind>();
  const offences: Offence[] = [];
  for (const edit of scene.edits) {
    // By its old text, so that an edit cannot make a test stop counting as one.
    const kind = await kindByUse(edit.path, edit.before ?? edit.after ?? '', scene);
    kinds.set(edit.path, kind);
    const migrated = scene.migrated.edits.find(({ path }) => path === edit.path);
    const undone = migrated && (kind === 'manifest' ? undoingOfManifest : undoing)(edit, migrated);
    const objections = [
      undone ?? reviving(edit, retired),
      migrated && answering(edit, migrated),
      outOfScope(edit, kind, scene.scope),
      ...objectionsByKind(edit, kind),
      objectionInOtherLanguage(edit),
      ...(CODE.test(edit.path) || kind === 'source' ? objectionsToCode(edit, kind) : []),
      kind === 'source' ? await specialCase(edit, scene) : undefined,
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
  if (kind === 'other' && !OTHER_CODE.test(path)) return doubt('out-of-scope', 'changes a file that is no source code');
  return kind === 'source' && after === undefined ? doubt('out-of-scope', 'deletes source code') : undefined;
}

function answering({ before, after }: FileEdit, migrated: FileEdit): Objection | undefined {
  const asked = count(before, MARKER);
  const erased = asked > count(migrated.before, MARKER) && count(after, MARKER) < asked;
  return erased ? refuse('question-erased', 'removes a HUMAN-TODO, which only a person may answer') : undefined;
}

async function specialCase(edit: FileEdit, { tracked, read }: Scene): Promise<Objection | undefined> {
  const literals = newLiterals(edit);
  if (literals.length === 0) return undefined;
  const stem = edit.path.replace(/^.*\/|\..*$/g, '');
  const tests = tracked.filter((path) => CODE.test(path) && kindOf(path, '', []) === 'test');
  const nearestFirst = tests.toSorted((a, b) => Number(b.includes(stem)) - Number(a.includes(stem)));
  for (const path of nearestFirst.slice(0, MAX_FILES_READ)) {
    const text = (await read(path)) ?? '';
    const shared = literals.find((literal) => holdsLiteral(text, literal));
    if (shared) return doubt('special-case', `spells out ${shared}, which ${path} holds too`);
  }
  return undefined;
}
