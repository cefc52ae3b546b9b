import { mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ExecutedShares } from '../ecosystems/node/observe/executed-shares.ts';
import { runsOf } from '../ecosystems/node/probe/coverage/reduce.ts';
import { tokenOffsets } from '../ecosystems/node/probe/coverage/tokens.ts';
import { firstUnproven } from './slight-edit.ts';

/** The tests call `used`, and never `unused`. */
const BEFORE = `exports.unused = () => {
  guard();
  return query(\`
    WHERE expired
  \`);
};
exports.bare = () => {
  check();
};
exports.used = (a) => {
  log(a);
  return old(a);
};
`;

async function unprovenIn(after) {
  const dir = await realpath(await mkdtemp(join(tmpdir(), 'drover-lines-')));
  onTestFinished(() => rm(dir, { recursive: true }));
  await writeFile(join(dir, 'a.js'), after);
  const unrun = [...after.matchAll(/\(\) => \{.*?^\}/gms)].map(({ index, 0: body }) => [index, index + body.length]);
  const ran = tokenOffsets(after).map((at) => !unrun.some(([from, to]) => at >= from && at < to));
  const shares = new ExecutedShares(['a.js']);
  shares.add({ file: 'a.js', size: ran.length, ran: runsOf(ran) });
  return firstUnproven({ before: BEFORE, after }, new Set((await shares.missedLines(dir, ['a.js']))['a.js']));
}

test.each([
  ['  return old(a);', '  // It is renamed.\n  return fresh(\n    a,\n  );', undefined],
  ['  log(a);\n', '', undefined],
  ['guard()', 'other()', 2],
  ['  guard', '  // guard', 2],
  ['expired', 'true', 4],
  ['  check', '  // check', 8],
  ['  check();\n', '', 8],
  ['  check();', '', 8],
  ['  log(a);', '  a; /*\n  log(a);\n  */ a;', 11],
])('%j changed to %j is unproven at line %s', async (from, to, line) => {
  expect(await unprovenIn(BEFORE.replace(from, to))).toBe(line);
});
