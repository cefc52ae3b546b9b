import { defineRule } from 'drover';
import { Edits, type Source, type Spot, type Syntax, sourceRule, syntax, valuesOf } from 'drover/toolkit';
import semver from 'semver';

const WHAT = {
  subject: 'localhost',
  message: 'From Node 17 this server may bind ::1 alone, and refuse whatever calls 127.0.0.1.',
};

interface Host extends Spot {
  /** It is written in the call, so nothing else reads it. */
  isInline: boolean;
}

function listeners(source: Source): Host[] {
  // Most files that name localhost are clients, and need not be parsed.
  if (!/\.listen\b/.test(source.text)) return [];
  const calls = source.members('listen').flatMap((member) => syntax.callOf(member) ?? []);
  const hosts = calls.flatMap((call) =>
    syntax
      .argumentsOf(call)
      .flatMap((argument) => valuesOf(source, argument))
      .flatMap((value) => (syntax.is(value, 'object') ? valuesOf(source, hostIn(value)) : value))
      .filter((node) => syntax.stringOf(node) === 'localhost')
      .map((node) => ({ ...WHAT, node, isInline: node.ancestors().some((each) => syntax.same(each, call)) })),
  );
  return [...new Map(hosts.map((host) => [host.node.id(), host])).values()];
}

function hostIn(options: Syntax): Syntax | undefined {
  return syntax.partsOf(options).find((entry) => syntax.keyOf(entry) === 'host');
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
        for (const { node } of hosts.filter(({ isInline }) => isInline))
          edits.replace(node, node.text().replace('localhost', '127.0.0.1'));
        return edits.toString();
      },
    },
  }),
);
