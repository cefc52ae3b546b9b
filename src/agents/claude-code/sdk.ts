import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import semver from 'semver';
import { DroverError } from '../../model/errors.ts';

export type Sdk = typeof import('@anthropic-ai/claude-agent-sdk');

const PACKAGE = '@anthropic-ai/claude-agent-sdk';
/** The oldest that is tested. Much older ones ignore `verbatimPrompts`, and would read the files that a prompt names. */
const OLDEST = '0.3.358';

export const INSTALL = `In the migration's folder, run: npm install ${PACKAGE}@latest`;

/** The SDK is an optional peer, for its size and its licence. The first folder that has one new enough wins. */
export async function loadSdk(folders: string[]): Promise<Sdk> {
  let found = 'none is installed';
  for (const folder of folders) {
    const entry = entryFrom(folder);
    if (!entry) continue;
    const { version } = JSON.parse(await readFile(join(dirname(entry), 'package.json'), 'utf8'));
    if (semver.gte(version, OLDEST)) return import(pathToFileURL(entry).href);
    found = `${version} is installed`;
  }
  throw new DroverError('agent-missing', `claude-code/ needs ${PACKAGE} ${OLDEST} or later, and ${found}.`, INSTALL);
}

function entryFrom(folder: string): string | undefined {
  try {
    return createRequire(pathToFileURL(join(folder, 'package.json'))).resolve(PACKAGE);
  } catch {
    return undefined;
  }
}
