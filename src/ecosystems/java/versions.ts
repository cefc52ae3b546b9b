import type { Version } from '../updates.ts';

type Item = bigint | string | Item[];

const QUALIFIERS = ['alpha', 'beta', 'milestone', 'rc', 'snapshot', '', 'sp'];
const ALIASES: Record<string, string> = { ga: '', final: '', release: '', cr: 'rc' };
const SHORT: Record<string, string> = { a: 'alpha', b: 'beta', m: 'milestone' };
const EARLY =
  /(?<![a-z])(?:(?:alpha|beta|milestone|rc|cr|snapshot|ea|eap|pre|preview|pr|dev|nightly|canary)(?![a-z])|[abm]\d)/gi;
const NO_FLAVOUR = /^(ga|final|release|sp|sr|v|r|[a-f]+)$/;
const PLATFORM = /(?:jre|jdk|java|groovy|scala)[-_]?\d+|[a-z]+/g;

/** One exact version, which is safe in a path and in a manifest. */
export const isPlainVersion = (text: string): boolean =>
  /^\w[\w.+-]{0,99}$/.test(text) && !/\.\.|\+$|^(latest|release$)/i.test(text);

export const isCoordinate = (name: string): boolean =>
  /^\w[\w.-]{0,199}:\w[\w.-]{0,199}$/.test(name) && !name.includes('..');

const isPrerelease = (version: string): boolean => version.search(EARLY) >= 0;

/** Maven's own order, as its `ComparableVersion` gives it. */
export const compareVersions = (a: string, b: string): number => compare(parse(a), parse(b));

/** A plain version admits its major from there on. A range in brackets admits what it says. */
export function admits(range: string, version: string): boolean {
  if (!/^[[(]/.test(range)) {
    const prefix = range.endsWith('+') ? range.slice(0, -1) : undefined;
    if (prefix !== undefined) return version.startsWith(prefix);
    return Number.parseInt(range, 10) === Number.parseInt(version, 10) && compareVersions(version, range) >= 0;
  }
  return [...range.replace(/\s/g, '').matchAll(/([[(])([^,\])]*)(?:,([^\])[]*))?([\])[])/g)].some(
    ([, opens, low = '', high = low, closes]) =>
      (low === '' || compareVersions(version, low) >= (opens === '[' ? 0 : 1)) &&
      (high === '' || compareVersions(high, version) >= (closes === ']' ? 0 : 1)),
  );
}

/** What can follow `current`, oldest first: its own flavour, and no date that was once published as a version. */
export function successors(current: string, published: readonly string[]): Version[] {
  const isDate = (version: string): boolean => /^\d{8}/.test(version);
  const own = flavourOf(current);
  // Guava had no flavours at first, and `jre` carries on that line.
  const fits = (flavour: string): boolean => flavour === own || (own === '' && flavour === 'jre');
  return [...new Set(published)]
    .filter((version) => isPlainVersion(version) && !version.endsWith('-SNAPSHOT') && fits(flavourOf(version)))
    .filter((version) => (isDate(current) || !isDate(version)) && compareVersions(version, current) > 0)
    .sort(compareVersions)
    .map((version) => ({ version, prerelease: isPrerelease(version) }));
}

function flavourOf(version: string): string {
  const words = version.toLowerCase().replace(EARLY, '').match(PLATFORM) ?? [];
  return words.filter((word) => !NO_FLAVOUR.test(word)).join('-');
}

function parse(version: string): Item[] {
  const root: Item[] = [];
  const lists = [root];
  const tokens = version.toLowerCase().match(/\d+|[^\d.-]+|[.-]/g) ?? [];
  const isSeparator = (token: string | undefined): boolean => token === undefined || token === '.' || token === '-';
  const nest = (): void => {
    const list: Item[] = [];
    lists.at(-1)?.push(list);
    lists.push(list);
  };
  for (const [index, token] of tokens.entries()) {
    const [before, after] = [tokens[index - 1], tokens[index + 1]];
    if (isSeparator(token)) {
      if (isSeparator(before)) lists.at(-1)?.push(0n);
      if (token === '-') nest();
    } else if (/^\d/.test(token)) {
      if (!isSeparator(before)) nest();
      lists.at(-1)?.push(BigInt(token));
    } else {
      // `1.0.RC1` is read as `1.0-RC1`.
      if (!isSeparator(before) || (before === '.' && (after === undefined || !isSeparator(after)))) nest();
      const word = (!isSeparator(after) && Object.hasOwn(SHORT, token) && SHORT[token]) || token;
      lists.at(-1)?.push(Object.hasOwn(ALIASES, word) ? (ALIASES[word] ?? '') : word);
    }
  }
  for (const list of lists.reverse()) {
    for (let index = list.length - 1; index >= 0; index--) {
      const item = list[index];
      if (Array.isArray(item) ? item.length === 0 : !item) list.splice(index, 1);
      else if (!Array.isArray(item)) break;
    }
  }
  return root;
}

function compare(a: Item | undefined, b: Item | undefined): number {
  const emptyLike = (item: Item | undefined): Item => (Array.isArray(item) ? [] : typeof item === 'string' ? '' : 0n);
  const [left, right] = [a ?? emptyLike(b), b ?? emptyLike(a)];
  if (Array.isArray(left) && Array.isArray(right)) {
    for (let index = 0; index < Math.max(left.length, right.length); index++) {
      const order = compare(left[index], right[index]);
      if (order !== 0) return order;
    }
    return 0;
  }
  const kind = (item: Item): number => (typeof item === 'string' ? 0 : Array.isArray(item) ? 1 : 2);
  if (kind(left) !== kind(right)) return Math.sign(kind(left) - kind(right));
  const rank = (item: Item): Item =>
    typeof item !== 'string' ? item : QUALIFIERS.includes(item) ? `${QUALIFIERS.indexOf(item)}` : `9${item}`;
  return rank(left) < rank(right) ? -1 : rank(left) > rank(right) ? 1 : 0;
}
