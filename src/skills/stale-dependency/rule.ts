import { defineRule, type RuleRepo } from 'drover';
import { asFix, type Installed, type Remedy, remediesFor } from 'drover/toolkit';
import { type Culprit, culpritAt, culpritsWithAssertions, isMended } from './culprits.ts';
import { engineFixes } from './engines.ts';
import { type Stack, stacksIn } from './stacks.ts';

const ASSERTION_ERROR = /Unexpected identifier 'assert'|ERR_IMPORT_(ASSERTION_TYPE|ATTRIBUTE)_MISSING/;
/** Each fix costs a run of the gates, and the rule is asked again after one that helps. */
const MAX_CULPRITS = 2;

export default defineRule({
  async fixes(repo, { output }) {
    const forEngines = await engineFixes(repo, output);
    if (forEngines) return forEngines;
    const stacks = stacksIn(output).slice(0, MAX_CULPRITS);
    if (stacks.length === 0 && !ASSERTION_ERROR.test(output)) return [];

    await repo.install();
    const packages = await repo.dependencies.installed();
    const remedies: Remedy[] = [];
    const unnamed = ASSERTION_ERROR.test(output) ? await culpritsWithAssertions(repo, packages) : [];
    for (const culprit of unnamed.slice(0, MAX_CULPRITS)) remedies.push(...(await remediesOf(repo, culprit)));
    for (const stack of unnamed.length > 0 ? [] : stacks) remedies.push(...(await along(repo, packages, stack)));
    return remedies.map(asFix);
  },
});

async function remediesOf(repo: RuleRepo, culprit: Culprit | undefined): Promise<Remedy[]> {
  if (!culprit) return [];
  return remediesFor(repo.dependencies, repo.node, culprit.installed, (release) => isMended(repo, culprit, release));
}

/** Where the package that threw was never mended, its caller may have stopped calling it. That is only a guess. */
async function along(repo: RuleRepo, packages: readonly Installed[], { error, frames }: Stack): Promise<Remedy[]> {
  const [thrower, caller] = frames;
  const direct = await remediesOf(repo, thrower && (await culpritAt(repo, packages, error, thrower)));
  if (!caller || direct.some(({ breaking }) => !breaking)) return direct;
  const guesses = await remediesOf(repo, await culpritAt(repo, packages, error, caller));
  return [...direct, ...guesses.filter(({ kind }) => kind === 'lockfile')];
}
