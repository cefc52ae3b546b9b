import semver from 'semver';

/** The exact Node that is verified. */
export interface Target {
  version: string;
  major: number;
  minor: number;
  patch: number;
}

export function parseTarget(version: string): Target {
  const parsed = semver.parse(version);
  if (!parsed) throw new TypeError(`The target must be an exact Node version such as 24.16.0, not "${version}".`);
  return { version: parsed.version, major: parsed.major, minor: parsed.minor, patch: parsed.patch };
}
