import type { Target } from '../target.ts';

type Builds = Readonly<Record<string, readonly [firstMinor: number, lastMinor: number]>>;

/** For each Node major, the minors that the official image was built for on each Alpine release (99: still is). */
const ALPINE: Readonly<Record<number, Builds>> = {
  20: {
    '3.17': [0, 10],
    '3.18': [2, 13],
    '3.19': [10, 18],
    '3.20': [13, 19],
    '3.21': [18, 19],
    '3.22': [19, 20],
    '3.23': [19, 20],
  },
  22: { '3.19': [0, 12], '3.20': [2, 16], '3.21': [12, 21], '3.22': [16, 22], '3.23': [21, 99], '3.24': [22, 99] },
  24: { '3.20': [0, 1], '3.21': [0, 11], '3.22': [1, 16], '3.23': [11, 99], '3.24': [16, 99] },
  26: { '3.22': [0, 3], '3.23': [0, 99], '3.24': [3, 99] },
};

/** The last Node major built on each retired Debian release. */
const LAST_MAJOR_ON: Readonly<Record<string, number>> = { wheezy: 9, jessie: 12, stretch: 17, buster: 21 };

export const DISTRIBUTION = /alpine\d+\.\d+|wheezy|jessie|stretch|buster/;

/** The distribution to use with the target. An `exact` tag needs a build of the very minor, not just of the major. */
export function distributionFor(name: string, target: Target, exact: boolean): string {
  if (!name.startsWith('alpine')) return target.major > (LAST_MAJOR_ON[name] ?? Infinity) ? 'bookworm' : name;
  const builds = Object.entries(ALPINE[target.major] ?? {});
  const current = builds.filter(([, [first, last]]) => first <= target.minor && target.minor <= last);
  if ((exact ? current : builds).some(([release]) => name === `alpine${release}`)) return name;
  // Plain `alpine` exists for every release, so it is the answer where the table has none.
  return `alpine${current.at(-1)?.[0] ?? ''}`;
}
