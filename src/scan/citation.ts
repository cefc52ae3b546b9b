import { type ReleaseNote, UNDERLINE } from './changelog.ts';
import { MISSING_API } from './suspects.ts';

interface Citation {
  /** Word for word. */
  text: string;
  source: string;
}

const BULLET = /^\s*([-*+•]|\d+\.)\s/;
const BREAKS =
  /\b(breaking|remov|drop|no longer|renam|incompatib|pure ESM|ESM.only|now (requires?|throws?|raises?|returns?)|requires? (node|python|go|java|rust))/i;
const DROPS_PLATFORM = /\b(node(\.?js)?|python|go|java|jdk|rust|msrv|IE)\b\D{0,20}\d/i;
const COMMON =
  /^(error|typeerror|assertionerror|expected|actual|received|function|object|module|modules|node_modules|import|require|requires|test|tests|index|from|with|that|this|have|been|instead|which|change|file|line|value|values|type|name|cannot|find|failed|fails|gate|true|false|null|undefined|equal|strictly|string|support|supported|available|main|java|call|last|most|recent|package|exports|defined|json|assert)$/;
const MAX_CITATION = 600;

const sameVersion = (a: string, b: string): boolean => {
  const plain = (version: string): string =>
    version
      .toLowerCase()
      .replace(/^v|\+.*$|[-.](jre|android|final|release)$/g, '')
      .replace(/(\.0)+$/, '')
      .replace(/[-.](?=[a-z])|(?<=[a-z])\./g, '');
  return plain(a) === plain(b);
};

/**
 * The entry that best explains a failure, among the notes of `versions`, of which the first is the first that breaks.
 * One that shares no word with the failure is cited only if it is marked as breaking, and the failure names no API.
 */
export function cite(
  notes: readonly ReleaseNote[],
  versions: readonly string[],
  failure: string,
  own: string,
): Citation | undefined {
  const wordsOf = (text: string): Set<string> => new Set(text.toLowerCase().match(/[a-z_][\w]{3,}|\besm\b/g));
  const telling = [...wordsOf(failure.replace(/^\s*at .*/gm, '').replace(/ES Module|ERR_REQUIRE_ESM/g, 'esm'))].filter(
    (word) => !COMMON.test(word) && !wordsOf(own).has(word),
  );
  // What an error quotes, or calls no function, is the very thing that is missing.
  const quoted = [
    ...failure.matchAll(/['"`]([\w$./@:-]{2,80})['"`]|([\w$]+) is not a|undefined: ([\w.]+)|symbol: +\w+ (\w+)/g),
  ]
    .map(
      (match) =>
        match
          .slice(1)
          .find(Boolean)
          ?.split(/[^\w$]+/)
          .at(-1) ?? '',
    )
    .filter((word) => word.length > 1 && word !== 'exports' && !own.includes(word));
  let best: (Citation & { score: number }) | undefined;
  for (const note of notes) {
    const position = versions.findIndex((version) => sameVersion(version, note.version));
    if (position < 0) continue;
    for (const { text, heading } of entriesOf(note.text)) {
      const words = wordsOf(text);
      const exact = new Set(text.match(/[\w$]+/g));
      const shared =
        Math.min(telling.filter((word) => words.has(word)).length, 2) +
        3 * Number(quoted.some((word) => exact.has(word)));
      const announces = Number(BREAKS.test(text)) + Number(/break|remov|incompat|major/i.test(heading));
      const isMarked = /\bbreaking\b|incompatib/i.test(`${heading} ${text}`);
      if (shared === 0 && (!isMarked || MISSING_API.test(failure) || DROPS_PLATFORM.test(text))) continue;
      // A later release cannot be what broke it, unless its notes speak of the very thing.
      if (position === 0 ? shared + announces === 0 : shared === 0 || announces === 0) continue;
      const score = (2 * shared + announces) * (position === 0 ? 2 : 1);
      if (score > (best?.score ?? 0))
        best = { score, text: text.slice(0, MAX_CITATION), source: `${note.source}, ${note.version}` };
    }
  }
  return best && { text: best.text, source: best.source };
}

/** Each item of a list, and each paragraph, with the heading above it. */
function entriesOf(text: string): { text: string; heading: string }[] {
  const entries: { text: string; heading: string }[] = [];
  const lines = text.split(/\r?\n/);
  let [heading, goesOn] = ['', false];
  for (const [index, line] of lines.entries()) {
    const last = entries.at(-1);
    const isHeading = /^#+ |^\*\*[^*]+\*\*:?\s*$/.test(line) || UNDERLINE.test(lines[index + 1] ?? '');
    const isText =
      !isHeading && line.trim() !== '' && !UNDERLINE.test(line) && !/^\s*(```|\[[^\]]+\]: |\.\. )/.test(line);
    if (isHeading) heading = line;
    else if (isText && goesOn && last && !BULLET.test(line)) last.text += `\n${line}`;
    else if (isText) entries.push({ heading, text: line.replace(BULLET, '').trimStart() });
    goesOn = isText;
  }
  return entries;
}
