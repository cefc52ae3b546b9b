export interface Frame {
  name: string;
  /** The package's folder, as the output gives it. */
  dir: string;
  path: string;
  line: number;
}

export interface Stack {
  error: string;
  /** The first frame in each package, from where the error was thrown. */
  frames: Frame[];
}

/** A tool such as ESLint adds a line or two to the message. */
const STACK = /\b((?:Type|Reference|Range|Syntax)Error\b.*)\n(?:(?![ \t]+at ).+\n){0,2}((?:[ \t]+at .*\n?)+)/g;
const NODES_OWN = /\bnode:|<anonymous>\)?$/;
const IN_PACKAGE = /([^\s(]*node_modules\/((?:@[\w.-]+\/)?[\w.-]+))\/([^\s:?]+)\S*?:(\d+)/;

/** The errors that were thrown inside a package, the commonest first and one for each package. */
export function stacksIn(output: string): Stack[] {
  const stacks = new Map<string, Stack & { count: number }>();
  for (const [, error = '', trace = ''] of output.matchAll(STACK)) {
    const lines = trace.split('\n').filter((line) => line !== '' && !NODES_OWN.test(line));
    const all = lines.map(frameOf);
    const [top] = all;
    if (!top) continue;
    const inPackages = all.flatMap((frame) => frame ?? []);
    const frames = inPackages.filter(({ dir }, index) => inPackages.findIndex((other) => other.dir === dir) === index);
    const known = stacks.get(top.dir) ?? { error, frames, count: 0 };
    stacks.set(top.dir, { ...known, count: known.count + 1 });
  }
  return [...stacks.values()].sort((a, b) => b.count - a.count).map(({ error, frames }) => ({ error, frames }));
}

function frameOf(text: string): Frame | undefined {
  const [, dir, name, path, line] = IN_PACKAGE.exec(text) ?? [];
  return dir && name && path ? { name, dir, path, line: Number(line) } : undefined;
}
