import { defineRule } from 'drover';
import { Edits, type Source, type Spot, type Syntax, sourceRule, syntax } from 'drover/toolkit';
import semver from 'semver';

const WHAT = {
  subject: 'localhost',
  message: 'From Node 17 this server may bind ::1 alone, and refuse whatever calls 127.0.0.1.',
};

function listeners(source: Source): Spot[] {
  const isLocalhost = (node: Syntax): boolean => syntax.stringOf(node) === 'localhost';
  return source
    .all('call_expression')
    .filter((call) => syntax.keyOf(call.field('function')) === 'listen')
    .flatMap(syntax.argumentsOf)
    .flatMap((argument) => {
      const options = syntax.is(argument, 'object') ? syntax.partsOf(argument) : [];
      const host = options.find((entry) => syntax.keyOf(entry) === 'host')?.field('value') ?? argument;
      // As in `process.env.HOST || 'localhost'`.
      return /^(\|\||\?\?)$/.test(syntax.operatorOf(host) ?? '') ? syntax.partsOf(host) : host;
    })
    .filter(isLocalhost)
    .map((node) => ({ ...WHAT, node }));
}

export default defineRule(
  sourceRule({
    code: 'localhost-ipv6',
    find: (source, { from }) => (semver.major(from) < 17 ? listeners(source) : []),
    fix: {
      kind: 'behaviour',
      summary: (host) => `Listen on 127.0.0.1, as ${host} used to mean,`,
      rewrite(source, hosts) {
        const edits = new Edits(source);
        for (const { node } of hosts) edits.replace(node, node.text().replace('localhost', '127.0.0.1'));
        return edits.toString();
      },
    },
  }),
);
