import type { Dependency } from '../ecosystems/updates.ts';
import type { Suspicion } from './search/search.ts';
import type { Failures } from './search/trial.ts';
import { jumpOf } from './versions.ts';

/** How much each sign says against an update. Several combine as independent chances do. */
const WEIGHTS = { named: 0.75, word: 0.5, api: 0.6, thrownIn: 0.65, frame: 0.3, major: 0.3, minor: 0.05, patch: 0 };

const FRAME = /^\s*(at\s|File "|\S+\.(py|go|rs):\d+(:\s*(in \w+|\w+Error)?| \+0x\w+)?$)/;
/** The source that a runner prints around a failure, and the list of files that led to a load. */
const EXCERPT = /^\s*(>?\s*\d*\s*\||- \S+$)/;
const ASSERTION = /Assertion|\bexpect(ed)?\b|\bassert/i;
export const MISSING_API =
  /is not (a function|a constructor|defined|iterable|exported|callable)|(does not provide|has no) (an export|exported member|attribute|field or method)|Cannot find (module|package)|cannot (import name|find symbol)|No module named|unexpected keyword|ERR_(REQUIRE_ESM|PACKAGE_PATH_NOT_EXPORTED|MODULE_NOT_FOUND)|Unexpected token '?export|Cannot use import statement|NoSuch(Method|Field)Error|NoClassDefFoundError|ClassNotFoundException|undefined: |unresolved import/;
const MAX_TEXTS = 50;

export const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

interface Clues {
  dependency: Dependency;
  to: string;
  /** What the repository's source imports from the package, under the names that it uses. */
  imported: readonly string[];
}

export function suspicionOf({ dependency, to, imported }: Clues, failures: Failures): Suspicion {
  const { name, aliases = [], frames = [], version } = dependency;
  const texts = [...new Set([...failures.values()].map(({ text }) => text))].slice(0, MAX_TEXTS);
  const names = [name, ...aliases].map(escaped).join('|');
  const word = new RegExp(`(?<![\\w@.-])(${names})(?![\\w-])`, 'i');
  const asPackage = new RegExp(`(?<![\\w@.-])(${names})(['"\`@/=<>:]|\\.\\w| v?\\d+\\.\\d| \\(?[<>=^~])`, 'i');
  const api =
    imported.length > 0 ? new RegExp(`(?<![A-Za-z\\d])(${imported.map(escaped).join('|')})(?![A-Za-z\\d])`) : undefined;
  const liesIn = (line = ''): boolean => frames.some((frame) => line.includes(frame));

  const signs = new Set<keyof typeof WEIGHTS>([jumpOf(version, to)]);
  let certain = false;
  for (const text of texts) {
    const lines = text.split('\n');
    const stack = lines.filter((line) => FRAME.test(line));
    const said = lines.filter((line) => !FRAME.test(line) && !EXCERPT.test(line));
    const missing = said.filter((line) => MISSING_API.test(line));
    const [named, called] = [
      said.some((line) => asPackage.test(line) || liesIn(line)),
      missing.some((line) => api?.test(line)),
    ];
    if (named) signs.add('named');
    else if (said.some((line) => word.test(line))) signs.add('word');
    if (called) signs.add('api');
    certain ||= missing.length > 0 && (named || called);
    // Python prints the innermost frame last. An assertion is thrown by its library, whoever is at fault.
    const innermost = /\.py\b/.test(stack[0] ?? '') ? stack.at(-1) : stack[0];
    if (liesIn(innermost) && !ASSERTION.test(text)) signs.add('thrownIn');
    else if (stack.some(liesIn)) signs.add('frame');
  }
  if (signs.has('named')) signs.delete('word');
  if (signs.has('thrownIn')) signs.delete('frame');
  const innocence = [...signs].reduce((chance, sign) => chance * (1 - WEIGHTS[sign]), 1);
  return { certain, score: Math.round((1 - innocence) * 100) / 100, named: signs.has('named') || signs.has('word') };
}
