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
  '__\\w+__|tests?|test[-_].+|.+[-_]tests?|e2e|cypress|fixtures?|testdata',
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

/** The repository's own runtime source. A file's size is its number of tokens, the unit that coverage is counted in. */
export async function ownSource(repository: {
  checkout: string;
  trackedFiles: readonly string[];
}): Promise<SourceFile[]> {
  const checkout = await realpath(repository.checkout);
  const tracked = new Set(repository.trackedFiles);
  const candidates = [...tracked].filter((path) => looksLikeSource(path, tracked)).sort();
  const sources: SourceFile[] = [];
  for (const path of candidates) {
    const size = sizeOf(path, await readInside(checkout, path, MAX_BYTES));
    if (size > 0) sources.push({ path, size });
  }
  // Where nothing else is tracked, what looks like build output is all that there is to test.
  const written = sources.filter(({ path }) => !outerFolders(path, tracked).some((name) => OUTPUT_FOLDER.test(name)));
  return written.length > 0 ? written : sources;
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

function sizeOf(path: string, text: string | undefined): number {
  if (text === undefined) return 0;
  if (!CODE.test(path) && !NODE_SHEBANG.test(text)) return 0;
  if (/^\/\/# sourceMappingURL=/m.test(text) || (/\.[cm]?tsx?$/.test(path) && isTypeOnly(text))) return 0;
  const tokens = tokenOffsets(text).length;
  return tokens / text.split('\n').length > MINIFIED_TOKENS_PER_LINE ? 0 : tokens;
}
