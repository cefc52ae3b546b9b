import { posix } from 'node:path';
import { ASSERTION_LIBRARY } from './code-edits.ts';
import { CODE, type FileKind, kindOf } from './file-kind.ts';
import { manifestIn } from './manifest-edits.ts';

/** The repository as it was before a model's edit. */
export interface Repository {
  tracked: readonly string[];
  read(path: string): Promise<string | undefined>;
  /** The files that hold this text. */
  mentioning(text: string): Promise<string[]>;
  /** The migration's own gates, scripts and validators. */
  commands: readonly string[];
}

/** These scripts run the product itself. */
const SERVES = /^(pre|post)?(start|dev|serve|watch|debug|cli)\b/;
const INTERPRETER = /^(node|tsx|ts-node|sh|bash|python3?|mocha|tape?|ava)$/;
const TAKES_FILE = /^(-r|--require|--import|--loader|--experimental-loader|--config|-c|-p|--project|--file)$/;

const stemOf = (path: string): string => path.replace(CODE, '');

/** A file with a harmless name still judges a change when a script runs it, or when it serves the tests. */
export async function kindByUse(path: string, text: string, repository: Repository): Promise<FileKind> {
  const { tracked, mentioning } = repository;
  const kind = kindOf(path, text, tracked);
  if (kind !== 'source' && kind !== 'other') return kind;
  const { entries, scripted } = await usesAround(path, repository);
  if (entries.has(stemOf(path))) return kind;
  if (scripted.has(stemOf(path))) return 'settings';
  if (!tracked.includes(path) || (kind === 'source' && !ASSERTION_LIBRARY.test(text))) return kind;
  const name = posix.basename(path).replace(/\.json$/, '');
  const named = kind === 'source' ? `/${stemOf(name)}` : path.endsWith('.json') ? `/${name}` : name;
  const users = [...(await mentioning(named)), ...(await mentioning(posix.basename(path)))]
    .filter((user) => user !== path && CODE.test(user))
    .map((user) => kindOf(user, '', tracked));
  const servesTests = users.includes('test') && (kind === 'other' || !users.includes('source'));
  return servesTests ? 'test' : kind;
}

/** What the packages that hold a file ship, and what their scripts and the migration run. Without extensions. */
async function usesAround(path: string, { tracked, read, commands }: Repository) {
  const entries = new Set<string>();
  const scripted = new Set(commands.flatMap(filesRunBy).map((file) => stemOf(posix.normalize(file))));
  const manifests = tracked.filter((file) => posix.basename(file) === 'package.json');
  for (const manifest of manifests.filter((file) => path.startsWith(file.slice(0, -'package.json'.length)))) {
    const { main = 'index', scripts } = manifestIn(await read(manifest)) ?? {};
    const add = (to: Set<string>, file: string): unknown => to.add(stemOf(posix.join(posix.dirname(manifest), file)));
    add(entries, String(main));
    for (const [name, script] of Object.entries({ ...(scripts as object) })) {
      for (const file of filesRunBy(String(script))) add(SERVES.test(name) ? entries : scripted, file);
    }
  }
  return { entries, scripted };
}

/** What a command executes or is set up by, as opposed to what it looks at: `check.js`, and not `eslint index.js`. */
function filesRunBy(command: string): string[] {
  return command.split(/[;&|\n()]+/).flatMap((simple) => {
    const words = simple.split(/[\s='"]+/).filter(Boolean);
    const isValue = (index: number): boolean => TAKES_FILE.test(words[index - 1] ?? '');
    const interpreter = words.findIndex((word) => INTERPRETER.test(word));
    const script = words.find((word, index) => index > interpreter && !isValue(index) && !/^-|^\d+$/.test(word));
    return [...words.filter((_, index) => isValue(index)), ...(script ? [script] : [])];
  });
}
