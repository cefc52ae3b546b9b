import { join, posix } from 'node:path';
import { DroverError } from '../../../model/errors.ts';
import { condaPrefix } from '../../../workspace/toolchains/conda-programs.ts';
import { memoise } from '../../../workspace/toolchains/memoise.ts';
import type { AdapterOptions } from '../../part.ts';
import { readManifest } from '../manifests/manifest-text.ts';
import type { Project } from '../manifests/project.ts';
import { admits } from '../syntax/range.ts';
import { installedPythons } from './installed-pythons.ts';
import { describePython, type Interpreter } from './interpreter.ts';

interface Wanted {
  /** The first that an installed Python fits is taken. The last one must hold. */
  ranges: string[];
  /** The file that asks for it. */
  source: string;
}

const SUPPORTED = '>=3.7';
/** For a download: those that most packages have wheels for come first. */
const SERIES = ['3.12', '3.13', '3.11', '3.14', '3.10', '3.9', '3.8', '3.7'];
const PINS: [string, RegExp][] = [
  ['.python-version', /^\s*(?:c?python[-@]?)?(\d+(?:\.\d+){0,2})\b/m],
  ['.tool-versions', /^\s*python\s+(\d+(?:\.\d+){0,2})\b/m],
  ['runtime.txt', /^\s*python-(\d+(?:\.\d+){0,2})\b/],
];

export async function wantedPython(root: string, { dir, members, habits }: Project): Promise<Wanted> {
  for (let folder = dir; ; folder = posix.dirname(folder)) {
    for (const [name, pattern] of PINS) {
      const source = posix.join(folder, name);
      const pin = pattern.exec((await readManifest(root, source)) ?? '')?.[1];
      if (pin) return { ranges: [`==${pin}.*`, `==${pin.split('.', 2).join('.')}.*`], source };
    }
    if (folder === '.') break;
  }
  const asked = members.flatMap(({ requiresPython }) => requiresPython ?? []);
  const required = asked.find((range) => range.includes('|')) ?? asked.join(',');
  const tested = habits.pythons.filter((series) => fits(required, series)).map((series) => `==${series}.*`);
  return {
    ranges: [...(tested.length > 0 ? [tested.join(' || ')] : []), required],
    source: members[0]?.manifests[0] ?? dir,
  };
}

type ChoosePython = (wanted: Wanted, signal?: AbortSignal) => Promise<Interpreter>;

export function pythonChooser(options: AdapterOptions): ChoosePython {
  const described = memoise<Interpreter | undefined>();
  const describe = (program: string): Promise<Interpreter | undefined> =>
    described(program, () => describePython(program, options.env));
  return async ({ ranges, source }, signal) => {
    const required = ranges.at(-1) ?? '';
    const suits = (python: Interpreter, range: string): boolean =>
      python.pip !== '' && [SUPPORTED, range, required].every((each) => admits(each, python.version));
    const candidates = await installedPythons(options.env);
    for (const range of ranges) {
      for (const { program, series } of candidates) {
        const python = !series || fits(range, series) ? await describe(program) : undefined;
        if (python && suits(python, range)) return python;
      }
    }
    const pinned = /^==(3\.\d+)\.\*$/.exec(required)?.[1];
    const series = [...SERIES, pinned ?? ''].find((each) => fits(required, each) && fits(SUPPORTED, each));
    const got = series
      ? await condaPrefix({ ...options, specs: [`python=${series}`, 'pip'], proof: 'bin/python', signal })
      : { why: 'Drover runs Python 3.7 and later.' };
    const python = 'prefix' in got ? await describe(join(got.prefix, 'bin/python')) : undefined;
    if (python && suits(python, required)) return python;
    const need = required ? `Python ${required} (${source})` : 'Python';
    const message = `The project needs ${need}, and none with pip is installed. ${'why' in got ? got.why : ''}`;
    throw new DroverError('toolchain-missing', message.trim(), 'Install it, with its pip.');
  };
}

/** Whether any release of a series, such as 3.12, is in the range. */
const fits = (range: string, series: string): boolean =>
  Array.from({ length: 30 }, (_, patch) => `${series}.${patch}`).some((version) => admits(range, version));
