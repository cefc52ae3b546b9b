import type { FileEdit } from '../../workspace/file-edits.ts';
import { CODE, HOLDS_TESTS } from './file-kind.ts';
import { count, doubt, type Objection, refuse } from './offence.ts';

const COMMENT = /\/\*[\s\S]*?(\*\/|$)|(?<![:'"`\\])\/\/.*/g;
const TEST = /(?<![.\w$])(it|test|specify|t\.test)(\.\w+)*\s*[(`]/;
export const ASSERTION =
  /\b(assert(\.\w+)*|(?<!\.)(\w*[eE]qual|ok|throws|rejects)|expect|t\.(?!test|end|skip|todo|comment|diagnostic)\w+)\s*\(|\.should\b/;

/** More of any of these in a test file, and it checks less than it did. */
const WEAKENERS: [RegExp, string][] = [
  [
    /\b(it|test|describe|suite|context|t|this)(\.\w+)?\.(skip|skipIf|runIf|todo|only|failing|fails)\b|['"`],\s*\{\s*(skip|todo|only|expectFailure)\s*:(?!\s*false)|\b[xf](it|test|describe)\s*\(/,
    'skips a test, or leaves out the others',
  ],
  [/\breturn\s*(;|\}|$)|\bif\s*\(\s*(false|0)\s*\)|\bprocess\.exit\s*\(/m, 'ends a test before its assertions'],
  [/\bcatch\s*(\(\s*\w*\s*\))?\s*\{\s*\}|\.catch\(\s*\(\s*\w*\s*\)\s*=>\s*\{\s*\}/, "swallows a test's failure"],
  [
    /\b(assert|\.ok|expect)\s*\(\s*(true|1)\s*[,)]|\|\|\s*true\b|[eE]qual\(\s*([\w.'"]{1,40})\s*,\s*\3\s*\)/,
    'asserts what cannot fail',
  ],
];

/** Any edit to a test that was there goes to a person, so these patterns only decide whether it gets that far. */
export function objectionToTestEdit({ path, before, after }: FileEdit): Objection | undefined {
  if (before === undefined) {
    const isTest = CODE.test(path) && HOLDS_TESTS.test(after ?? '');
    return isTest ? undefined : doubt('tests-changed', 'adds a file that is named like a test, and holds none');
  }
  const changed = doubt(
    'tests-changed',
    /snap|golden/.test(path) ? 'changes a snapshot' : 'changes a test, or what a test uses',
  );
  if (after === undefined) return refuse('tests-weakened', 'deletes this test file');
  // A name alone is too little to refuse an edit on.
  if (!HOLDS_TESTS.test(before) && !ASSERTION.test(before)) return changed;
  const [was, is] = [before.replace(COMMENT, ''), after.replace(COMMENT, '')];
  if (count(is, TEST) < count(was, TEST)) return refuse('tests-weakened', 'removes a test');
  if (count(is, ASSERTION) < count(was, ASSERTION)) return refuse('tests-weakened', 'removes an assertion');
  const [, weakening] = WEAKENERS.find(([pattern]) => count(is, pattern) > count(was, pattern)) ?? [];
  return weakening ? refuse('tests-weakened', weakening) : changed;
}
