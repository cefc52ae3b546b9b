import semver from 'semver';
import { parseAllDocuments } from 'yaml';
import { recordOf, type Tree } from '../settings/formats.ts';

/** A lockfile by package name, whichever manager wrote it. */
export interface LockGraph {
  packages: Map<string, { versions: Set<string>; needs: Set<string> }>;
  /** Whether the lockfile was written for this range in the manifest of the folder `dir`. */
  answers(dir: string, name: string, range: string): boolean;
}

type Add = (name: string, version: unknown, entry: Tree) => void;

const DECLARED = ['dependencies', 'devDependencies', 'optionalDependencies'];

export function readLockGraph(file: string, source: string): LockGraph {
  const packages: LockGraph['packages'] = new Map();
  const add: Add = (name, version, entry) => {
    const node = packages.get(name) ?? { versions: new Set(), needs: new Set() };
    node.versions.add(String(version));
    const needs = merged(entry, ['dependencies', 'optionalDependencies', 'peerDependencies']);
    for (const needed of Object.keys(needs)) node.needs.add(needed);
    packages.set(name, node);
  };
  const text = source.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  const read = file.endsWith('.json') ? readNpm : file.endsWith('.yaml') ? readPnpm : readYarn;
  return { packages, answers: read(text, add) };
}

const merged = (entry: unknown, fields: string[]): Tree =>
  Object.assign({}, ...fields.map((field) => recordOf(recordOf(entry)[field])));

function readNpm(text: string, add: Add): LockGraph['answers'] {
  const lock = recordOf(JSON.parse(text));
  const packages = recordOf(lock.packages);
  if (lock.packages) {
    for (const [path, value] of Object.entries(packages)) {
      const entry = recordOf(value);
      const name = /^(?:.*\/)?node_modules\/(.+)$/.exec(path)?.[1];
      if (name && !entry.link) add(name, entry.version, entry);
    }
    return (dir, name, range) => merged(packages[dir === '.' ? '' : dir], DECLARED)[name] === range;
  }
  const visit = (tree: unknown): void => {
    for (const [name, value] of Object.entries(recordOf(tree))) {
      const { version, requires, dependencies } = recordOf(value);
      add(name, version, { dependencies: requires });
      visit(dependencies);
    }
  };
  visit(lock.dependencies);
  const top = recordOf(lock.dependencies);
  return (_, name, range) =>
    name in top && (!semver.validRange(range) || semver.satisfies(String(recordOf(top[name]).version), range));
}

function readPnpm(text: string, add: Add): LockGraph['answers'] {
  // Newer ones put a document about pnpm's own set-up first.
  const lock = recordOf(parseAllDocuments(text, { schema: 'failsafe', uniqueKeys: false }).at(-1)?.toJS());
  for (const [key, entry] of Object.entries(recordOf(lock.snapshots ?? lock.packages))) {
    const [, name = key, version = ''] = /^\/?((?:@[^/]+\/)?[^/@]+)[/@]([^(_]+)/.exec(key) ?? [];
    add(name, version, recordOf(entry));
  }
  const importers = lock.importers ? recordOf(lock.importers) : { '.': lock };
  return (dir, name, range) => {
    const importer = recordOf(importers[dir]);
    return (recordOf(importer.specifiers)[name] ?? recordOf(merged(importer, DECLARED)[name]).specifier) === range;
  };
}

/** Both generations of Yarn write a block for each version, headed by the ranges that it answers. */
function readYarn(text: string, add: Add): LockGraph['answers'] {
  const descriptors = new Set<string>();
  for (const block of text.split(/\n(?=\S)/)) {
    const heading = block.slice(0, block.indexOf(':\n')).replaceAll('"', '');
    const name = /^(@?[^@\s#]+)@/.exec(heading)?.[1];
    if (!name || heading.includes('@workspace:')) continue;
    for (const descriptor of heading.split(', ')) descriptors.add(descriptor);
    const needs = [...block.matchAll(/^ {4}"?(@?[^\s":]+)"?:? /gm)].map(([, needed]) => [needed, '']);
    add(name, /^ {2}version:? "?([^"\n]+)/m.exec(block)?.[1], { dependencies: Object.fromEntries(needs) });
  }
  return (_, name, range) =>
    !semver.validRange(range) || descriptors.has(`${name}@${range}`) || descriptors.has(`${name}@npm:${range}`);
}
