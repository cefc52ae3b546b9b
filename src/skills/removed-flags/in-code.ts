import type { Match } from 'drover';
import { type Source, type Spot, sourceRule } from 'drover/toolkit';
import { crossedFlag } from './flags.ts';

/** Elsewhere, such a string is more likely an option of the program's own. */
const STARTS_NODE = /child_process|\b(execa|execArgv|NODE_OPTIONS|nodeArgs|spawn|fork|shelljs)|^#!.* --/;

/** The flags that code gives to a child process. It may choose them by version, so none is rewritten. */
function flagsIn(source: Source, nodes: Match['node']): Spot[] {
  if (!STARTS_NODE.test(source.text)) return [];
  return source.root
    .findAll({ rule: { any: [{ kind: 'string_fragment' }, { kind: 'hash_bang_line' }], regex: '--' } })
    .flatMap((node) =>
      [...node.text().matchAll(/(?<![\w-])--([a-z]+(?:[-_][a-z]+)+)/g)].flatMap(([subject, name = '']) => {
        const removed = crossedFlag(name, source.text, nodes);
        return removed ? { node, subject, message: `Node ${removed.major} no longer has ${subject}.` } : [];
      }),
    );
}

export const inCode = sourceRule({ code: 'removed-flag', find: flagsIn });

/** A tool's settings and the files in `bin` are read by line, as scripts are. */
export function isProgram(file: string): boolean {
  return /\.([cm]?[jt]s|[jt]sx)$/.test(file) && !/\.config\.[cm]?js$|(^|\/)(\.mocharc|bin\/)[^/]*$/.test(file);
}
