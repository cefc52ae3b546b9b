import semver from 'semver';
import { askPerson, floating, quote, replace, stay } from '../moves.ts';
import type { Dialect } from '../pin.ts';
import type { Target } from '../target.ts';

const COMPARATOR = /(<=?|>=?|~>?|[\^=])?(\s*v?)(\d+(?:\.(?:\d+|[xX*])){0,2})(?:-[\w.]+)?/g;

export function isRange(text: string): boolean {
  return text.length <= 256 && semver.validRange(text) !== null && semver.minVersion(text) !== null;
}

export function lowestMajor(range: string): number {
  return semver.minVersion(range)?.major ?? 0;
}

export function compareRanges(a: string, b: string): number {
  return semver.compare(semver.minVersion(a) ?? '0.0.0', semver.minVersion(b) ?? '0.0.0');
}

export function isOpen(range: string): boolean {
  return semver.satisfies('9999.0.0', range);
}

/** The target with the precision of `version`: 18 → 24, 18.12 → 24.16, 18.x → 24.x. */
export function samePrecision(version: string, { major, minor, patch }: Omit<Target, 'version'>): string {
  const parts = [major, minor, patch];
  return version.replace(/\d+/g, () => String(parts.shift()));
}

/**
 * A range of supported versions. `replace` drops the old versions, and `widen` keeps them for a package's users.
 * `aim` gives the version that the range must admit.
 */
export function supportRange(mode: 'replace' | 'widen', aim = (target: Target) => target): Dialect {
  return (text) => {
    if (/^(?:latest|lts|lts\/\*|stable|current)$/.test(text)) return floating(text);
    if (!isRange(text)) {
      const message = `${quote(text)} is not a version range, so it was not moved. Correct it by hand.`;
      return { move: () => askPerson('pin-invalid', message) };
    }
    const range = text.trim();
    return {
      range: /\d/.test(range) ? range : undefined,
      move: (target) => {
        const moved = moveRange(range, aim(target), mode);
        return moved === range ? stay() : replace(text.indexOf(range), range, moved);
      },
    };
  };
}

export function moveRange(range: string, target: Target, mode: 'replace' | 'widen'): string {
  if (semver.satisfies(target.version, range)) return range;
  const alternatives = range.split('||').map((alternative) => alternative.trim());
  const model = alternatives.findLast((alternative) => lowestMajor(alternative) < target.major);
  if (model === undefined) return range;
  const separator = /\s*\|\|\s*/.exec(range)?.[0] ?? ' || ';
  const added = reshape(model, target);
  // A bare upper bound would also admit every major in between, and none of those was verified.
  if (mode === 'widen') return range + separator + (lowestMajor(added) < target.major ? `^${target.major}` : added);
  return [added, ...alternatives.filter((alternative) => lowestMajor(alternative) >= target.major)].join(separator);
}

function reshape(alternative: string, target: Target): string {
  if (/\s-\s/.test(alternative)) return `${target.major}.x`;
  const first = (major: number) => ({ major, minor: 0, patch: 0 });
  const shapes = [true, false].map((keepZeros) =>
    alternative.replace(COMPARATOR, (_, operator: string | undefined, gap: string, version: string) => {
      const lead = (operator ?? '') + gap;
      if (operator === '<') return lead + samePrecision(version, first(target.major + 1));
      if (operator === '>') return lead + samePrecision(version, first(target.major - (/\.\d/.test(version) ? 0 : 1)));
      return lead + samePrecision(version, keepZeros && /^\d+(\.0)+$/.test(version) ? first(target.major) : target);
    }),
  );
  return shapes.find((shape) => semver.satisfies(target.version, shape)) ?? `^${target.major}`;
}
