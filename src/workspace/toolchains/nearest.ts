import semver from 'semver';

/** The version to come close to, when a range names a release or a minor line and so stays within one major. */
export function anchorOf(range: string): semver.SemVer | undefined {
  const lowest = semver.minVersion(range);
  return lowest && semver.subset(range, `${lowest.major}.x`) ? lowest : undefined;
}

/** Those of the anchor's major, nearest first. Of two equally near the newer wins, as it lacks no feature. */
export function byNearness<T extends { version: string }>(anchor: semver.SemVer, candidates: readonly T[]): T[] {
  const distance = ({ version }: T): number => {
    const minors = semver.minor(version) - anchor.minor;
    if (minors === 0) return Math.abs(semver.patch(version) - anchor.patch);
    return Math.abs(minors) * 1000;
  };
  return candidates
    .filter(({ version }) => semver.satisfies(version, `${anchor.major}.x`))
    .sort((a, b) => distance(a) - distance(b) || semver.rcompare(a.version, b.version));
}
