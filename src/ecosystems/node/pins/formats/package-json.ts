import { posix } from 'node:path';
import { parse } from 'jsonc-parser';
import { isRange, lowestMajor, supportRange } from '../dialects/range.ts';
import { typesRange } from '../dialects/types-range.ts';
import { version } from '../dialects/version.ts';
import { manual, stay, unfollowed } from '../moves.ts';
import type { Format, Pin, Reading, Repository } from '../pin.ts';
import { pinsAt } from '../place.ts';
import { type JsonString, jsonStrings, stringAt } from '../syntax/json.ts';

const LOCKFILES = ['package-lock.json', 'npm-shrinkwrap.json', 'yarn.lock', 'pnpm-lock.yaml', 'bun.lock', 'bun.lockb'];
const INSTALLED = ['dependencies', 'devDependencies', 'optionalDependencies'];

export const packageJson: Format = {
  globs: ['**/package.json'],
  mentions: /node|nvm|volta/,
  read({ path, text }, repository) {
    const strings = jsonStrings(text);
    const at = (...keys: string[]) => stringAt(strings, ...keys);
    // Firebase reads `engines.node` as the name of a runtime, so it can never be a list.
    const application = isPrivate(text) || at('dependencies', 'firebase-functions') !== undefined;
    return [
      ...pinsAt(at('volta', 'node'), version, 'developer'),
      ...pinsAt(
        at('volta', 'extends'),
        (file) => (file.endsWith('package.json') ? undefined : unfollowed(file)),
        'other',
      ),
      ...pinsAt(at('pnpm', 'executionEnv', 'nodeVersion'), version, 'developer'),
      ...pinsAt(at('engines', 'node'), supportRange(application ? 'replace' : 'widen'), 'engines'),
      ...INSTALLED.flatMap((section) => pinsAt(at(section, 'node'), nodeAsDependency, 'other')),
      ...devEngines(strings),
      ...guardLockfile(typesPins(strings), path, repository),
    ];
  },
};

function isPrivate(text: string): boolean {
  const flag: unknown = parse(text, [], { allowTrailingComma: true })?.private;
  return flag === true || flag === 'true';
}

function devEngines(strings: JsonString[]): Pin[] {
  return strings
    .filter(({ path, span }) => /^devEngines\/runtime(\/\d+)?\/name$/.test(path.join('/')) && span.text === 'node')
    .flatMap(({ path }) => {
      const field = (name: string) => stringAt(strings, ...path.slice(0, -1), name);
      // pnpm records a runtime that it downloads in the lockfile.
      const role = field('onFail')?.text === 'download' ? 'dependency' : 'engines';
      return pinsAt(field('version'), supportRange('replace'), role);
    });
}

function typesPins(strings: JsonString[]): Pin[] {
  const sections = new Set([...INSTALLED, 'peerDependencies', 'overrides', 'resolutions', 'pnpm/overrides']);
  return strings
    .filter(({ path }) => /^(\*\*\/)?@types\/node$/.test(`${path.at(-1)}`) && sections.has(path.slice(0, -1).join('/')))
    .flatMap(({ path, span }) =>
      pinsAt(span, typesRange(path[0] === 'peerDependencies' ? 'widen' : 'replace'), 'dependency'),
    );
}

/** The `node` package puts its own binary first on the path of every script, tests included. */
function nodeAsDependency(range: string): Reading | undefined {
  if (!isRange(range) || !/\d/.test(range)) return undefined;
  return manual(`node@${range}`, lowestMajor(range), 'Scripts run on this dependency: update or remove it by hand.');
}

/** Only the root lockfile is refreshed, and a range that moved without its lockfile would break the install. */
export function guardLockfile(pins: Pin[], path: string, repository: Repository): Pin[] {
  const lockfile = foldersAbove(path)
    .filter((folder) => folder !== '.')
    .flatMap((folder) => LOCKFILES.map((name) => posix.join(folder, name)))
    .find((candidate) => repository.tracks(candidate));
  if (!lockfile) return pins;
  const message = `@types/node was left as it is, because ${lockfile} is not refreshed. It does not affect what runs.`;
  return pins.map((pin) => ({
    ...pin,
    move: (target) => stay(pin.move(target).splices.length > 0 ? { code: 'types-left', message } : undefined),
  }));
}

/** The folder of a file, then each parent, ending with `.`. */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === '.' || folder === path ? ['.'] : [folder, ...foldersAbove(folder)];
}
