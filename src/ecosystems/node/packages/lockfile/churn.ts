import { dependenciesOf, type Member } from '../manifest.ts';
import type { LockGraph } from './graph.ts';

export const FEW_PACKAGES = 5;

/** Dependencies of these manifests that the lockfile was not written for. */
export function unanswered(lock: LockGraph, members: readonly Member[]): string[] {
  const local = new Set(members.map(({ manifest }) => manifest.name));
  return members.flatMap(({ dir, manifest }) =>
    Object.entries(dependenciesOf(manifest))
      .filter(([name, range]) => !local.has(name) && !lock.answers(dir, name, range))
      .map(([name]) => name),
  );
}

/** Packages whose versions changed although neither their range did, nor that of anything that needs them. */
export function churn(
  before: LockGraph,
  after: LockGraph,
  members: readonly Member[],
  meant: readonly string[] = [],
): string[] {
  const stillUnanswered = new Set(unanswered(after, members));
  const expected = new Set([...meant, ...unanswered(before, members).filter((name) => !stillUnanswered.has(name))]);
  for (const name of expected) {
    for (const graph of [before, after])
      for (const needed of graph.packages.get(name)?.needs ?? []) expected.add(needed);
  }
  const wanted = new Set([
    ...members.flatMap(({ manifest }) => Object.keys(dependenciesOf(manifest))),
    ...[...after.packages.values()].flatMap(({ needs }) => [...needs]),
  ]);
  const versions = (graph: LockGraph, name: string): string =>
    [...(graph.packages.get(name)?.versions ?? [])].sort().join();
  return [...new Set([...before.packages.keys(), ...after.packages.keys()])]
    .filter((name) => !expected.has(name) && (after.packages.has(name) || wanted.has(name)))
    .filter((name) => versions(before, name) !== versions(after, name))
    .sort();
}

export function listOf(names: readonly string[]): string {
  const more = names.length - FEW_PACKAGES;
  return names.slice(0, FEW_PACKAGES).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
