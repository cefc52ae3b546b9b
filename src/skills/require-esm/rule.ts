import { defineRule } from 'drover';
import { sourceRule, syntax } from 'drover/toolkit';
import semver from 'semver';

const REQUIRES_ESM = '^20.19 || >=22.12';
const WHAT = {
  subject: 'ERR_REQUIRE_ESM',
  message:
    'require now gives the namespace of an ES module, or throws ERR_REQUIRE_ASYNC_MODULE, so this fallback no longer runs.',
};

// What the fallback did with the module, such as reading `.default`, is for a person to carry over.
export default defineRule(
  sourceRule({
    code: 'require-esm',
    find(source, { from, to }) {
      const changes = !semver.satisfies(from, REQUIRES_ESM) && semver.satisfies(to, REQUIRES_ESM);
      if (!changes || source.text.includes('ERR_REQUIRE_ASYNC_MODULE')) return [];
      const codes = source.all('string').filter((node) => syntax.stringOf(node) === WHAT.subject);
      return codes.map((node) => ({ ...WHAT, node }));
    },
  }),
);
