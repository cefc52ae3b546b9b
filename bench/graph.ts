import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

export interface Cost {
  cpuSeconds: number;
  peakMb: number;
}

export const TREE_SIZES = [4000, 40_000];

const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
const RIVALS = ['dependency-cruiser@17', 'typescript@5', 'rev-dep@2'];
/** `getrusage` for a command and all of its children, which Node cannot tell. */
const MEASURED = `import resource, subprocess, sys
subprocess.run(sys.argv[2:], stdout=open(sys.argv[1], 'w'), stderr=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)`;

/** The middle one of three runs. */
async function costOf(cwd: string, output: string, argv: string[], before = (): void => {}): Promise<Cost> {
  const costs: Cost[] = [];
  for (let run = 0; run < 3; run++) {
    before();
    const env = { PATH: process.env.PATH, DROVER_CACHE: `${output}.cache` };
    const { stdout } = await execa('python3', ['-c', MEASURED, output, ...argv], { cwd, env, extendEnv: false });
    const [cpuSeconds = NaN, peakMb = NaN] = stdout.split(' ').map(Number);
    costs.push({ cpuSeconds, peakMb });
  }
  return costs.sort((a, b) => a.cpuSeconds - b.cpuSeconds)[1] as Cost;
}

function graphCost(tree: string, output: string, { cold = true, flags = [] as string[] } = {}): Promise<Cost> {
  const forget = (): void => rmSync(`${output}.cache`, { recursive: true, force: true });
  return costOf(tree, output, [process.execPath, CLI, 'graph', '.', '--json', ...flags], cold ? forget : undefined);
}

/** Folders of 40 components behind a barrel. Each imports five earlier files, and one in a hundred closes a cycle. */
function writeTree(dir: string, size: number): void {
  let state = 1;
  const below = (limit: number): number => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
  const folderOf = (file: number): string => `feature-${Math.floor(file / 40)}`;
  for (let file = 0; file < size; file++) {
    const near = (): number => Math.max(file - 1 - below(below(4) === 0 ? file + 1 : 200), 0);
    const targets = [
      ...new Set([
        near(),
        near(),
        near(),
        near(),
        near(),
        ...(below(100) === 0 ? [Math.min(file + 1 + below(60), size - 1)] : []),
      ]),
    ].filter((each) => each !== file && each % 40 !== 39);
    const imports = targets.map(
      (each) => `import { View${each}, Props${each} } from '../${folderOf(each)}${each % 3 ? `/view-${each}` : ''}';`,
    );
    const helpers = targets.map(
      (each) =>
        `function part${each}({ items, open }: Props${each}) {\n  if (!open || items.length === 0) return null;\n  return <ul className="list">{items.map((item) => <View${each} key={item} items={[item]} open={item > 'm' ? true : open} />)}</ul>;\n}`,
    );
    const own = `export interface Props${file} { items: string[]; open: boolean }\nexport const View${file} = (props: Props${file}) => <div>${targets.map((each) => `{part${each}(props)}`).join('')}</div>;`;
    const barrel = Array.from({ length: 39 }, (_, index) => `export * from './view-${file - 39 + index}';`);
    const path = join(dir, folderOf(file), file % 40 === 39 ? 'index.ts' : `view-${file}.tsx`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, (file % 40 === 39 ? barrel : [...imports, ...helpers, own]).join('\n'));
  }
}

export async function graphAtScale(dir: string): Promise<Record<string, Cost[]>> {
  const costs: Record<string, Cost[]> = { graph: [], 'graph --plan': [] };
  for (const size of TREE_SIZES) {
    const tree = join(dir, String(size));
    writeTree(tree, size);
    for (const [name, list] of Object.entries(costs)) {
      list.push(await graphCost(tree, `${tree}.json`, { flags: name.split(' ').slice(1) }));
      if (JSON.parse(readFileSync(`${tree}.json`, 'utf8')).files.length !== size)
        throw new Error(`${name} missed files.`);
    }
  }
  return costs;
}

/** On `BENCH_TREE`, or else on a generated tree. */
export async function graphAgainstRivals(dir: string): Promise<Record<'cold' | 'warm' | 'cruiser' | 'revDep', Cost>> {
  const tree = process.env.BENCH_TREE ?? join(dir, 'tree');
  mkdirSync(dir, { recursive: true });
  if (!process.env.BENCH_TREE) {
    writeTree(tree, 4000);
    for (const name of ['package.json', 'tsconfig.json']) writeFileSync(join(tree, name), '{}');
  }
  await execa('npm', ['install', '--prefix', dir, '--no-audit', '--no-fund', ...RIVALS]);
  // Files that have just been written are not trusted by their stamps.
  await sleep(2500);
  const output = join(dir, 'output');
  const revDep = join(dir, `node_modules/@rev-dep/${process.platform}-${process.arch}/bin/rev-dep`);
  const cruise = [
    '--no-config',
    '--ts-config',
    'tsconfig.json',
    '--ts-pre-compilation-deps',
    '-x',
    'node_modules',
    '-T',
    'json',
    '.',
  ];
  const measured = async (argv: string[]): Promise<Cost> => {
    const cost = await costOf(tree, output, argv);
    if (readFileSync(output).length === 0 && argv[0] !== revDep) throw new Error(`${argv[0]} printed nothing.`);
    return cost;
  };
  return {
    cold: await graphCost(tree, output),
    warm: await graphCost(tree, output, { cold: false }),
    revDep: await measured([revDep, 'circular', '--follow-monorepo-packages']),
    cruiser: await measured([join(dir, 'node_modules/.bin/depcruise'), ...cruise]),
  };
}
