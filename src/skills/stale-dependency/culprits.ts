import type { RuleRepo } from 'drover';
import { type Installed, type Release, scriptsIn } from 'drover/toolkit';
import { type Fault, faultAt, hasImportAssertion } from './faults.ts';
import type { Frame } from './stacks.ts';

export interface Culprit {
  installed: Installed;
  /** The file of the package that has the fault. */
  path: string;
  fault: Fault;
}

export async function culpritAt(
  { dependencies }: RuleRepo,
  packages: readonly Installed[],
  error: string,
  { name, dir, path, line }: Frame,
): Promise<Culprit | undefined> {
  const copies = packages.filter((copy) => copy.name === name);
  const installed =
    copies.find(({ dirs }) => dirs.includes(dir)) ??
    // Yarn's archives have the version in their names.
    copies.find(({ version }) => copies.length === 1 || dir.includes(`-npm-${version}-`));
  if (!installed) return undefined;
  for await (const file of dependencies.sources(installed)) {
    const fault = file.path === path && faultAt(error, file.text, line);
    if (fault) return { installed, path, fault };
  }
  return undefined;
}

/** Node names no file for this error, so every package is searched. Those that the repository loads come first. */
export async function culpritsWithAssertions(repo: RuleRepo, packages: readonly Installed[]): Promise<Culprit[]> {
  const culprits: Culprit[] = [];
  for (const installed of packages.filter(({ dirs }) => dirs.length > 0)) {
    for await (const { path, text } of repo.dependencies.sources(installed)) {
      if (!hasImportAssertion(text)) continue;
      culprits.push({ installed, path, fault: hasImportAssertion });
      break;
    }
  }
  const texts = (await scriptsIn(repo, await repo.dependencies.manifests())).map(({ command }) => command);
  for (const file of culprits.length > 1 ? repo.files : []) {
    if (/\.[cm]?[jt]sx?$/.test(file)) texts.push(...((await repo.read(file).catch(() => '')).match(LOADS) ?? []));
  }
  const words = new Set(texts.flatMap((text) => text.split(/[\s'"()]/)));
  const isLoaded = ({ installed }: Culprit): boolean => withDependents(installed).some(({ name }) => words.has(name));
  return culprits.toSorted((a, b) => Number(isLoaded(b)) - Number(isLoaded(a)));
}

const LOADS = /\b(from|import|require)[\s(]*['"][^'"\n]+/g;

/** Only the same file counts where the release still has it, as a fault elsewhere may never be reached. */
export async function isMended(
  { dependencies }: RuleRepo,
  { path, fault }: Culprit,
  release: Release,
): Promise<boolean> {
  let elsewhere = false;
  for await (const file of dependencies.sources(release)) {
    if (file.path === path) return !fault(file.text);
    elsewhere ||= fault(file.text);
  }
  return !elsewhere;
}

function withDependents(start: Installed): Installed[] {
  const chain = new Set([start]);
  for (const { neededBy } of chain) for (const { by } of neededBy) if (by) chain.add(by);
  return [...chain];
}
