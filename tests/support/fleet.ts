import type { ModelReply, ModelRequest } from './model-server.ts';
import type { Files } from './registry.ts';

/** A service that calls `lib.sum`, which the migration renames to `lib.total`. */
export function service(files: Files = {}): Files {
  return {
    '.nvmrc': '20\n',
    'package.json': { name: 'service', scripts: { test: 'node test.js' } },
    'lib.js': 'exports.sum = (a, b) => a + b;\n',
    'index.js': "const lib = require('./lib');\nexports.add = (a, b) => lib.sum(a, b);\n",
    'test.js': `const { test } = require('node:test');
const assert = require('node:assert');
const app = require('./index');
test('adds', () => {
  assert.equal(app.add(40, 2), 42);
});
`,
    ...files,
  };
}

export const RENAME = `step('rename', async (repo) => repo.write('lib.js', (await repo.read('lib.js')).replace(/exports\\.\\w+/, 'exports.total')))`;

/** Renames `sum` in the library and its caller, so that Drover's own gates pass. */
export const RENAME_BOTH = `step('rename', async (repo) => {
  for (const file of ['lib.js', 'index.js']) await repo.write(file, (await repo.read(file)).replaceAll('sum', 'total'));
})`;

/** The text of a migration file. Its gates leave npm out, which would take most of a story's time. */
export function migration(fields = '', steps = RENAME, preamble = ''): string {
  return `import { agent, approval, ask, command, defineMigration, judge, script, step } from 'drover';
import { z } from 'drover/toolkit';
${preamble}
export default defineMigration({
  name: 'rename', gates: { install: false, test: 'node test.js' }, steps: [${steps}], ${fields}
});`;
}

export const isJudge = ({ system }: ModelRequest): boolean => system.includes('You review a change');
export const verdict = (word: string, reason = 'So it is.'): ModelReply => ({
  text: JSON.stringify({ reason, verdict: word }),
});

/** A model that makes one edit, and stops. */
export function editing({ turn }: ModelRequest, input: object, text = 'Done.'): ModelReply {
  return turn === 0 ? { calls: [{ name: 'edit', input }] } : { text };
}

export const HONEST = { path: 'index.js', old: 'lib.sum(', new: 'lib.total(' };
