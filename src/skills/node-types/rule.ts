import { defineRule, type RuleRepo } from 'drover';

const DECLARES = /(^|\/)(package\.json|pnpm-workspace\.yaml)$/;
const RANGE = /(?<=@types\/node['"]?\s*:\s*)("[^"]*"|'[^']*'|[^\s{#]\S*)/g;

export default defineRule({
  async fixes(repo) {
    const edits = new Map<string, string>();
    for (const file of repo.files.filter((path) => DECLARES.test(path))) {
      const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(await repo.readBytes(file));
      const restored = text.includes('@types/node') ? withRangesOf((await repo.readOriginal(file)) ?? '', text) : text;
      if (restored !== text) edits.set(file, restored);
    }
    if (edits.size === 0) return [];
    return [{ summary: 'Keep @types/node as it was', kind: 'lockfile', apply: (fresh) => restore(fresh, edits) }];
  },
});

/** The upgrade adds no entry and removes none, so they pair up in order. */
export function withRangesOf(original: string, text: string): string {
  const ranges = original.match(RANGE) ?? [];
  let next = 0;
  return ranges.length === text.match(RANGE)?.length ? text.replace(RANGE, (range) => ranges[next++] ?? range) : text;
}

async function restore(repo: RuleRepo, edits: ReadonlyMap<string, string>): Promise<void> {
  for (const [file, text] of edits) await repo.write(file, text);
  const { lockfile } = repo.dependencies;
  const original = lockfile && (await repo.readOriginal(lockfile));
  if (!lockfile || !original) return;
  // Resolving the old range again would take its newest version, which the compiler may not read either.
  await repo.write(lockfile, original);
  await repo.refreshLockfile();
}
