import semver from 'semver';
import { compareRanges, isOpen } from './dialects/range.ts';
import { EDITED_FORMATS } from './formats/all.ts';
import type { PinSource, Role } from './pin.ts';
import { scan } from './scan.ts';

interface OldNode {
  /** A semver range, such as `18.12.1` or `18`. */
  range: string;
  /** Names the file, and the other pins when they disagree. */
  why: string;
}

interface Candidate {
  path: string;
  role: Role;
  range: string;
}

/** In the order in which they are believed. */
const GROUNDS: Partial<Record<Role, string>> = {
  developer: 'what developers run',
  runtime: 'what is deployed',
  ci: 'the newest long-term release in CI',
  engines: 'what the root declares',
};
const BELIEVED = Object.keys(GROUNDS);
const NAMED_DISSENTERS = 3;

/** The Node that a repository runs on now, according to its pins. */
export async function findOldNode(source: PinSource): Promise<OldNode | undefined> {
  const { files } = await scan(source, EDITED_FORMATS);
  const [best, ...others] = files
    .flatMap(({ path, pins }) =>
      pins.flatMap(({ role, range }) => (range && BELIEVED.includes(role) ? [{ path, role, range }] : [])),
    )
    .sort(byCredibility);
  if (!best) return undefined;
  const dissent = [...new Set(others.filter(({ range }) => !semver.subset(best.range, range)).map(claim))];
  const more = dissent.length > NAMED_DISSENTERS ? `, and ${dissent.length - NAMED_DISSENTERS} more` : '';
  const over = `, and as ${GROUNDS[best.role]} it counts before: ${dissent.slice(0, NAMED_DISSENTERS).join(', ')}${more}`;
  return { range: best.range, why: claim(best) + (dissent.length > 0 ? over : '') };
}

function claim({ path, range }: Candidate): string {
  return `${path} says ${range}`;
}

function byCredibility(a: Candidate, b: Candidate): number {
  return (
    Number(isOpen(a.range)) - Number(isOpen(b.range)) ||
    Math.sign(depth(a.path)) - Math.sign(depth(b.path)) ||
    BELIEVED.indexOf(a.role) - BELIEVED.indexOf(b.role) ||
    depth(a.path) - depth(b.path) ||
    (a.role === 'ci' ? isOdd(a) - isOdd(b) || compareRanges(b.range, a.range) : 0)
  );
}

/** CI also tries the odd majors, which nobody deploys. */
function isOdd({ range }: Candidate): number {
  return (semver.minVersion(range)?.major ?? 0) % 2;
}

/** A dot folder at the root, such as `.github`, configures the root, except for the actions kept in it. */
function depth(path: string): number {
  return path.startsWith('.') && !path.includes('/actions/') ? 0 : path.split('/').length - 1;
}
