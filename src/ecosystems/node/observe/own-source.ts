import { realpath } from 'node:fs/promises';
import { posix } from 'node:path';
import type { SourceFile } from '../../../model/tests.ts';
import { readInside } from '../../reports/untrusted-files.ts';
import { tokenOffsets } from '../probe/coverage/tokens.ts';
import { sourceByConvention } from './built-files.ts';
import { isTypeOnly } from './type-only.ts';

const CODE = /\.([cm]?[jt]s|[jt]sx|vue|svelte|coffee)$/;
const NO_EXTENSION = /(^|\/)bin\/[^./]+$/;
const NODE_SHEBANG = /^#!.*\bnode\b/;

const anyOf = (patterns: string[]) => new RegExp(`^(${patterns.join('|')})$`, 'i');

/** Never source, at any depth. */
const OTHER_FOLDER = anyOf([
  '\\..*|node_modules|bower_components|vendor(ed)?|third[-_]?party',
  '__\\w+__|tests?|test[-_].+|.+[-_]tests?|e2e|cypress|testling|fixtures?|testdata',
]);
/** Source when inside `src`, `lib` and the like, where these can be the names of features. */
const OUTER_FOLDER = anyOf([
  'specs?|mocks?|examples?|samples?|demos?|bench(marks?)?|perf|docs?|website|coverage|typings|flow-typed',
]);
const SOURCE_FOLDER = anyOf(['src|source|lib|app|server']);
const OUTPUT_FOLDER = anyOf(['dist|build|out|umd|browser-version']);
const OTHER_FILE = anyOf([
  '\\..*|.*\\.d\\.[cm]?ts|.*[.-](min|bundle|umd)\\.[cm]?js',
  '(.*[._-])?(tests?|spec|test-d)\\.\\w+|.*\\.(stories|bench|cy|fixture|mock)\\.\\w+|setupTests\\.\\w+',
]);
const OUTER_FILE = anyOf([
  'tests?[._-].*|(bench(marks?)?|examples?|demo)([._-].*)?',
  '(gulpfile|gruntfile|jakefile|dangerfile)\\..*|(jest|vitest|karma|webpack|rollup)[.-].*',
]);
const TOOL_CONFIG = /\.(config|conf|setup)(\.[\w-]+)*\.[cm]?[jt]s$/;

// Nobody writes a larger file by hand.
const MAX_BYTES = 2_000_000;
const MINIFIED_TOKENS_PER_LINE = 100;
const THIN_WRAPPER_SHARE = 0.1;
const BUNDLER_MARK = /__(webpack|nccwpck)_require__|__commonJS|MODULE_NOT_FOUND|define\.amd/;

type Origin = 'written' | 'built' | 'bundled';

/** The repository's own runtime source. A file's size is its number of tokens, the unit that coverage is counted in. */
export async function ownSource(repository: {
  checkout: string;
  trackedFiles: readonly string[];
}): Promise<SourceFile[]> {
  const checkout = await realpath(repository.checkout);
  const tracked = new Set(repository.trackedFiles);
  const candidates = [...tracked].filter((path) => looksLikeSource(path, tracked)).sort();
  const found: Record<Origin, SourceFile[]> = { written: [], built: [], bundled: [] };
  for (const path of candidates) {
    const text = await readInside(checkout, path, MAX_BYTES);
    if (text === undefined || !runs(path, text)) continue;
    const file = { path, size: tokenOffsets(text).length };
    if (file.size > 0) found[originOf(file, text, tracked)].push(file);
  }

  // Output whose source is not tracked is all there is to test. Leaving it out would make a thin wrapper look covered.
  const { written, built, bundled } = found;
  const sizeOf = (files: SourceFile[]) => files.reduce((sum, { size }) => sum + size, 0);
  const sources = sizeOf(written) < sizeOf(built) * THIN_WRAPPER_SHARE ? [...written, ...built] : written;
  return sources.length > 0 ? sources : bundled;
}

function looksLikeSource(path: string, tracked: ReadonlySet<string>): boolean {
  if (!CODE.test(path) && !NO_EXTENSION.test(path)) return false;
  const name = posix.basename(path);
  const folders = foldersOf(path);
  const outer = outerFolders(path, tracked);
  if (OTHER_FILE.test(name) || folders.some((folder) => OTHER_FOLDER.test(folder))) return false;
  if (outer.some((folder) => OUTER_FOLDER.test(folder))) return false;
  const besideManifest = folders.length === 0 || tracked.has(posix.join(...folders, 'package.json'));
  if (besideManifest && (OUTER_FILE.test(name) || TOOL_CONFIG.test(name))) return false;
  return sourceByConvention(path, tracked) === undefined;
}

function foldersOf(path: string): string[] {
  return path.split('/').slice(0, -1);
}

/** The folders of a path above its source folder. A workspace package's name says nothing, so it is left out. */
function outerFolders(path: string, tracked: ReadonlySet<string>): string[] {
  const folders = foldersOf(path);
  const source = folders.findIndex((folder) => SOURCE_FOLDER.test(folder));
  const isPackage = (depth: number) =>
    depth > 0 && tracked.has([...folders.slice(0, depth + 1), 'package.json'].join('/'));
  return folders.slice(0, source < 0 ? undefined : source).filter((_, depth) => !isPackage(depth));
}

function runs(path: string, text: string): boolean {
  if (!CODE.test(path)) return NODE_SHEBANG.test(text);
  return !(/\.[cm]?tsx?$/.test(path) && isTypeOnly(text));
}

function originOf({ path, size }: SourceFile, text: string, tracked: ReadonlySet<string>): Origin {
  const inOutput = outerFolders(path, tracked).some((folder) => OUTPUT_FOLDER.test(folder));
  const minified = size / text.split('\n').length > MINIFIED_TOKENS_PER_LINE;
  if (minified || (inOutput && BUNDLER_MARK.test(text))) return 'bundled';
  return inOutput || /^\/\/# sourceMappingURL=/m.test(text) ? 'built' : 'written';
}
