import type { Match } from 'drover';
import semver from 'semver';

export interface RemovedFlag {
  /** The first even major without it. */
  major: number;
  /** What does the same there: another flag, or nothing at all. Absent where a person has to decide. */
  replacement?: string;
}

/** Features that are on by default in the major that refuses their flag. */
const SHIPPED: Record<number, string> = {
  14: 'nullish optional-chaining numeric-separator intl-bigint intl-date-format-range intl-datetime-style',
  16: `dynamic-import import-meta logical-assignment namespace-exports private-methods promise-all-settled promise-any
    regexp-match-indices string-replaceall weak-refs intl-segmenter`,
  18: 'top-level-await intl-locale-info',
  20: 'array-find-last class-static-blocks error-cause object-has-own private-brand-checks relative-indexing-methods',
  22: 'atomics sharedarraybuffer change-array-by-copy rab-gsab rab-gsab-transfer symbol-as-weakmap-key',
  24: 'array-from-async array-grouping iterator-helpers json-parse-with-source regexp-unicode-sets set-methods',
};

/** Each was given to every even major from 12 to 26. Many other old flags are still accepted, and do no harm. */
const REMOVED_FLAGS: ReadonlyMap<string, RemovedFlag> = new Map([
  ...Object.entries(SHIPPED).flatMap(([major, features]) =>
    features.split(/\s+/).map((name): [string, RemovedFlag] => [`harmony-${name}`, { major: +major, replacement: '' }]),
  ),
  ['http-server-default-timeout', { major: 14 }],
  // These two are accepted, and ignored.
  ['experimental-specifier-resolution', { major: 20 }],
  ['es-module-specifier-resolution', { major: 20 }],
  ['experimental-network-imports', { major: 22 }],
  ['experimental-policy', { major: 22 }],
  ['policy-integrity', { major: 22 }],
  ['security-revert', { major: 22 }],
  ['experimental-async-context-frame', { major: 24, replacement: '' }],
  ['experimental-default-type', { major: 24 }],
  ['experimental-permission', { major: 24, replacement: 'permission' }],
  ['harmony-import-assertions', { major: 24 }],
  ['no-experimental-fetch', { major: 24 }],
  ['no-experimental-global-webcrypto', { major: 24 }],
  ['trace-atomics-wait', { major: 24 }],
  ['experimental-transform-types', { major: 26 }],
]);

/** The flag of that name, if this upgrade loses it. `context` is the text around it. */
export function crossedFlag(name: string, context: string, { from, to }: Match['node']): RemovedFlag | undefined {
  // The loader of ts-node reads this flag for itself.
  if (name.endsWith('specifier-resolution') && context.includes('ts-node')) return undefined;
  const flag = REMOVED_FLAGS.get(name.replaceAll('_', '-'));
  return flag && semver.major(from) < flag.major && flag.major <= semver.major(to) ? flag : undefined;
}
