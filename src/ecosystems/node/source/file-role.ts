/** `aside` is what neither runs in production nor judges it: examples, docs, benchmarks. */
export type FileRole = 'shipped' | 'test' | 'aside';

const TEST_FOLDER = /^(tests?|__(tests|mocks|fixtures|snapshots)__|e2e|cypress)$/i;
const TEST_FILE = /[.-](tests?|spec)\.\w+$|\.snap$|^(setupTests|(jest|vitest)[.-]setup)\./;
/** Below one of these, a name such as `docs` or `spec` may be a feature's. */
const SOURCE_FOLDER = /^(src|source|lib|app|server|bin|dist|api|routes|pages)$/i;
const OUTER_TEST = /^(specs?|fixtures|tests?([._-].*)?)$/i;
const OUTER_ASIDE = /^(examples?|samples?|demos?|docs?|bench(marks?)?)(\.\w+)?$/i;

/** When in doubt a file is shipped, since that is the side on which no finding is lost. */
export function roleOf(path: string, tracked: readonly string[]): FileRole {
  const parts = path.split('/');
  // A workspace package may have any name.
  const isPackage = (depth: number): boolean =>
    depth > 0 && tracked.includes([...parts.slice(0, depth + 1), 'package.json'].join('/'));
  const named = parts.filter((_, depth) => !isPackage(depth));
  const source = named.findIndex((part) => SOURCE_FOLDER.test(part));
  const outer = named.slice(0, source < 0 ? undefined : source);
  if (TEST_FILE.test(parts.at(-1) ?? '') || outer.some((part) => TEST_FOLDER.test(part) || OUTER_TEST.test(part)))
    return 'test';
  if (named.slice(0, -1).some((part) => /^__\w+__$/.test(part) && TEST_FOLDER.test(part))) return 'test';
  return outer.some((part) => OUTER_ASIDE.test(part)) ? 'aside' : 'shipped';
}
