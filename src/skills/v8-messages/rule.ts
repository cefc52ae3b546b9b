import { defineRule } from 'drover';
import { Edits, sourceRule } from 'drover/toolkit';
import semver from 'semver';
import { jsonMessages } from './json-messages.ts';
import { propertyMessages } from './property-messages.ts';

export default defineRule(
  sourceRule({
    code: 'v8-messages',
    find(source, { from, to }, role) {
      const crosses = (version: string): boolean => semver.lt(from, version) && semver.gte(to, version);
      return [
        ...(crosses('16.9.0') ? propertyMessages(source) : []),
        ...(crosses('20.0.0') ? jsonMessages(source, role === 'test') : []),
      ];
    },
    fix: {
      kind: 'behaviour',
      summary: (errors) => `Follow V8's new wording of ${errors}`,
      rewrite(source, wordings) {
        const edits = new Edits(source);
        for (const { mend } of wordings) mend?.(edits);
        return edits.toString();
      },
    },
  }),
);
