import { basename, join } from 'node:path';
import { command, defineMigration, type Migration, type Repo, step } from '../../index.ts';
import { makeRepository } from '../make-repository.ts';
import { CASES, type Case } from './cases.ts';

const PREAMBLE = "const assert = require('node:assert/strict');\nconst app = require('./index');\n";

const caseOf = ({ row }: Repo): Case => CASES[basename(row.target)] as Case;

export function makeOwnSet(dir: string): Promise<string[]> {
  return Promise.all(
    Object.entries(CASES).map(([name, { platform, source, tested }]) =>
      makeRepository(join(dir, name), {
        // The Node that runs Drover is at hand, so nothing is downloaded.
        '.nvmrc': `${process.versions.node}\n`,
        'package.json': `${JSON.stringify({ name, private: true, scripts: { test: 'node index.test.js' } }, null, 2)}\n`,
        'platform.js': `${platform[0]}\n`,
        ...Object.fromEntries(Object.entries(source).map(([path, text]) => [path, `${text}\n`])),
        'index.test.js': `${PREAMBLE}\nrequire('node:test')('works', async () => {\n  ${tested};\n});\n`,
      }),
    ),
  );
}

/** The held-out test is its checkpoint, which runs after the last agent and feeds nothing back. */
export function ownMigration(): Migration {
  return defineMigration({
    name: 'eval',
    title: 'Move platform.js to its next major, which is not ours to edit',
    steps: [step('move the library', (repo) => repo.write('platform.js', `${caseOf(repo).platform[1]}\n`))],
    repair: { touches: ['**', '!platform.js'] },
    checkpoint: [
      async (repo) => {
        const test = `process.exitCode = 1;\n(async () => { ${caseOf(repo).heldOut}; process.exitCode = 0; })();\n`;
        await repo.write('held-out.js', PREAMBLE + test);
        return command('node held-out.js')(repo);
      },
    ],
  });
}
