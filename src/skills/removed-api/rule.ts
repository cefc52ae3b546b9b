import { defineRule, type Finding, type Repo } from 'drover';
import { removedUses, replaceUses, sourceRule } from 'drover/toolkit';
import { REMOVED } from './table.ts';

const { inspect, fixes } = sourceRule({
  code: 'removed-api',
  readsImports: true,
  find: (source, nodes) => removedUses(source, REMOVED, nodes),
  fix: { kind: 'source', summary: (apis) => `Replace ${apis}`, rewrite: replaceUses },
});

const BUNDLED: Finding = {
  code: 'browser-util',
  file: 'package.json',
  message: 'This package is also built for browsers, where the stand-in for util has util.types only from 0.12 on.',
  needsPerson: true,
};

/** No gate runs in a browser, so none would see it. */
async function mayBreakBundle(repo: Repo, uses: readonly Finding[]): Promise<boolean> {
  if (!uses.some(({ message, needsPerson }) => needsPerson && message.includes('Use util.types.'))) return false;
  const manifest = (await repo.exists('package.json')) ? await repo.read('package.json') : '';
  return /"(browser|browserify|browserslist)"\s*:/.test(manifest);
}

export default defineRule({
  inspect,
  async fixes(repo, failure) {
    const bundled = await mayBreakBundle(repo, await inspect(repo, failure));
    return ((await fixes?.(repo, failure)) ?? []).map((fix) => ({
      ...fix,
      async apply(checkout) {
        await fix.apply(checkout);
        if (bundled) checkout.report(BUNDLED);
      },
    }));
  },
});
