import { randomUUID } from 'node:crypto';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Repo } from 'drover';
import { DroverError, dottedName, folderOf, programOf, walk, z } from 'drover/toolkit';
import type { Monolith } from './monolith.ts';
import { bundle, bundleOwn } from './parity-bundle.ts';
import type { Text } from './same-program.ts';

export interface Pair {
  /** Paths, or specifiers from the repository's root. */
  before: string;
  after: string;
  /** The old file, for hints and for the report. */
  original: Text;
}

const FOLDER = 'node_modules/.drover-parity';
const RUNS = 200;
const MOST_HINTS = 60;

/**
 * The generated test. It runs in the sandbox. A second load of the old side tells a real difference from code that
 * differs from itself, and V8 says how much of the new file ran.
 */
const TEST = `
import { readFileSync, writeFileSync } from 'fs';
import { Session } from 'inspector';
import { join } from 'path';
import { compare } from 'drover/parity';

const folder = process.argv[2];
const { options, file } = JSON.parse(readFileSync(join(folder, 'plan.json'), 'utf8'));
const exit = process.exit.bind(process);
const finish = (result) => { writeFileSync(join(folder, 'result.json'), JSON.stringify(result)); exit(0); };
const refuse = () => { throw new Error('Not available to a parity run.'); };
Object.assign(process, { exit: refuse, kill: refuse, abort: refuse, chdir: refuse });
Object.assign(globalThis, { fetch: refuse, WebSocket: refuse });
for (const name of ['log', 'info', 'warn', 'error', 'debug']) console[name] = () => {};
for (const event of ['uncaughtException', 'unhandledRejection']) process.on(event, () => {});
const load = (name) => { try { return { exports: module.require(join(folder, name)) }; } catch (error) { return { failure: String(error).split('\\n')[0] }; } };

const session = new Session();
const post = (method, params) => new Promise((resolve) => session.post(method, params, (error, answer) => resolve(answer)));
async function reach() {
  const code = readFileSync(join(folder, 'after.cjs'), 'utf8');
  const ran = new Uint8Array(code.length);
  const script = (await post('Profiler.takePreciseCoverage')).result.find(({ url }) => url.endsWith('/after.cjs'));
  for (const { ranges } of script.functions) for (const range of ranges) ran.fill(range.count > 0, range.startOffset, range.endOffset);
  const marks = [...code.matchAll(/^\\/\\/ (\\S.*\\.\\w+)$/gm)];
  const end = (code + '// Annotate the CommonJS').indexOf('// Annotate the CommonJS');
  let all = 0, reached = 0;
  marks.forEach((mark, index) => {
    const isOwn = file ? mark[1] === file : index === marks.length - 1;
    for (let at = mark.index + mark[0].length; isOwn && at < (marks[index + 1] || { index: end }).index; at++) {
      if (/\\w/.test(code[at])) { all++; reached += ran[at]; }
    }
  });
  return all > 0 ? reached / all : 1;
}

(async () => {
  const before = load('before.cjs');
  if (before.failure) return finish({ unloadable: before.failure });
  session.connect();
  await post('Profiler.enable');
  await post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  const after = load('after.cjs');
  if (after.failure) return finish({ calls: 0, reach: 0, unsteady: [], differences: [{ name: 'Loading', before: 'works', after: after.failure }] });
  const { calls, differences, unfinished } = await compare(before.exports, after.exports, options);
  const control = differences.length > 0 ? await compare(load('again.cjs').exports, load('control.cjs').exports, options) : { differences: [] };
  const unsteady = [...control.differences.map(({ name }) => name), ...unfinished];
  finish({ calls, unsteady, reach: await reach(), differences: differences.filter(({ name }) => !unsteady.includes(name)) });
})().catch((error) => finish({ unloadable: String(error) }));
`;

const line = z.string().transform((text) => text.slice(0, 400));
const resultSchema = z.union([
  z.object({ unloadable: line }),
  z.object({
    ...{ calls: z.number(), reach: z.number(), unsteady: z.array(line) },
    differences: z.array(z.object({ name: line, input: line.optional(), before: line, after: line })),
  }),
]);

/** Runs old and new on the same generated inputs. A difference stops the row. */
export async function checkParity(repo: Repo, pair: Pair, seed: number, monolith?: Monolith): Promise<void> {
  const file = pair.original.path;
  const result = await run(repo, pair, seed, monolith);
  if ('unloadable' in result) {
    const message = `No parity test could run, so only the syntax tree and the gates vouch for it. ${result.unloadable}`;
    return repo.report({ code: 'parity-not-run', file, message, risk: 2 });
  }
  const { calls, reach, unsteady, differences } = result;
  if (differences.length > 0) {
    const lines = differences
      .slice(0, 3)
      .map(
        ({ name, input, before, after }) =>
          `${name || 'It'}${input === undefined ? '' : `(${input})`}\n  old: ${before}\n  new: ${after}`,
      );
    throw new DroverError(
      'parity-failed',
      [`${file} behaves otherwise in its package, with the seed ${seed}.`, ...lines].join('\n'),
      'Mend the cause, or leave the file with: drover skip {row}',
    );
  }
  const leftOut =
    unsteady.length > 0
      ? ` ${unsteady.map((name) => name || 'It').join(', ')} differs from itself or never finished, and was left out.`
      : '';
  const tried =
    calls > 0
      ? `${calls} generated calls with the seed ${seed}, which reach`
      : 'their values, with no call made. That reaches';
  const message = `Old and new agree on ${tried} ${Math.floor(reach * 100)}% of the file.${leftOut}`;
  repo.report({ code: 'parity', file, message, risk: leftOut ? 2 : undefined });
}

async function run(
  repo: Repo,
  { before, after, original }: Pair,
  seed: number,
  monolith?: Monolith,
): Promise<z.infer<typeof resultSchema>> {
  // Bundling needs what is installed.
  await repo.run('true');
  const root = folderOf(repo);
  const bundled = (entry: string): Promise<string | Error> =>
    bundle(root, entry, repo.node, monolith).catch((error: Error) => error);
  const [old, current] = await Promise.all([bundled(before), bundled(after)]);
  const causeOf = (error: Error): string =>
    String(Object(error).errors?.[0]?.text ?? error.message).replaceAll(`${root}/`, '');
  if (old instanceof Error) return { unloadable: causeOf(old) };
  if (current instanceof Error)
    return {
      calls: 0,
      reach: 0,
      unsteady: [],
      differences: [{ name: 'Bundling', before: 'works', after: causeOf(current) }],
    };

  const folder = `${FOLDER}/${randomUUID()}`;
  const plan = {
    options: { seed, runs: RUNS, hints: hintsIn(original) },
    file: after.startsWith('./') ? after.slice(2) : undefined,
  };
  const test = await bundleOwn(TEST, dirname(fileURLToPath(import.meta.url)), repo.node);
  const files = {
    'before.cjs': old,
    'again.cjs': old,
    'control.cjs': old,
    'after.cjs': current,
    'test.cjs': test,
    'plan.json': JSON.stringify(plan),
  };
  for (const [name, content] of Object.entries(files)) await repo.write(`${folder}/${name}`, content);
  const { exitCode, endedBy } = await repo.run(`node --max-old-space-size=1024 ${folder}/test.cjs "$PWD/${folder}"`);
  const written = await repo
    .read(`${folder}/result.json`)
    .then(JSON.parse)
    .catch(() => undefined);
  await repo.remove(folder);
  return (
    resultSchema.safeParse(written).data ?? { unloadable: `It ended with ${endedBy ?? `the status ${exitCode}`}.` }
  );
}

export function hintsIn({ path, text }: Text): { strings: string[]; numbers: number[]; keys: string[] } {
  const [strings, numbers, keys] = [new Set<string>(), new Set<number>(), new Set<string>()];
  walk(programOf(path, text), (node, parent) => {
    if (node.type === 'ImportDeclaration') return false;
    if (node.type === 'Literal' && typeof node.value === 'string' && node.value.length <= 40) strings.add(node.value);
    // A large one would be taken for a length or a count.
    if (node.type === 'Literal' && typeof node.value === 'number' && node.value <= 10_000) numbers.add(node.value);
    const isCalled = parent?.type === 'CallExpression' && parent.callee === node;
    if (
      node.type === 'MemberExpression' &&
      !node.computed &&
      !isCalled &&
      !/^[A-Z]/.test(dottedName(node.object) ?? '')
    )
      keys.add(node.property.name);
    if (node.type === 'Property' && parent?.type === 'ObjectPattern' && node.key.type === 'Identifier')
      keys.add(node.key.name);
    return true;
  });
  const some = <Item>(items: Set<Item>): Item[] => [...items].slice(0, MOST_HINTS);
  return { strings: some(strings), numbers: some(numbers), keys: some(keys) };
}
