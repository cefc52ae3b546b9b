import { tokenOffsets } from '../probe/coverage/tokens.ts';

const SCRIPT = /^(.*)\.([cm]?)js$/;
const OUTPUT_FOLDER = /^(dist|build|out|lib|\.?(ts)?build|compiled|cjs|esm?|commonjs)$/;
const FORMAT_FOLDER = /^(cjs|esm?|commonjs|main|module)$/;
const MIN_SHARED_NAMES = 0.5;

/** The tracked file that a script was built from, judged by paths alone: `dist/a.js` from `src/a.ts`, and the like. */
export function sourceByConvention(file: string, tracked: ReadonlySet<string>): string | undefined {
  const [, stem, flavour] = SCRIPT.exec(file) ?? [];
  if (stem === undefined) return undefined;
  const compiled = [`${flavour}ts`, 'ts', 'tsx', 'coffee'];
  const candidates = compiled.map((extension) => `${stem}.${extension}`);

  const steps = stem.split('/');
  steps.slice(0, -1).forEach((folder, index) => {
    if (!OUTPUT_FOLDER.test(folder)) return;
    const inside = steps.slice(index + 1);
    if (inside.length > 1 && FORMAT_FOLDER.test(inside[0] ?? '')) inside.shift();
    // A tracked lib/ beside a src/ of JavaScript is as likely to be source in its own right.
    const extensions = folder === 'lib' && tracked.has(file) ? compiled : [...compiled, `${flavour}js`, 'js', 'jsx'];
    const inFolder = (sources: string[], endings: string[]) =>
      endings.map((extension) => `${[...steps.slice(0, index), ...sources, ...inside].join('/')}.${extension}`);
    candidates.push(...inFolder(['src'], extensions), ...inFolder(['source'], extensions));
    candidates.push(...inFolder(['lib'], compiled), ...inFolder([], compiled));
  });
  return candidates.find((candidate) => tracked.has(candidate));
}

/** Whether a script has enough of a source's names to have been built from it. `build/index.js` may be the builder. */
export function resembles(script: string, source: string): boolean {
  const namesOf = (text: string): string[] =>
    tokenOffsets(text).flatMap((offset) => /^[\w$]+/.exec(text.slice(offset, offset + 40)) ?? []);
  const known = new Set(namesOf(script));
  const names = [...new Set(namesOf(source))];
  return names.filter((name) => known.has(name)).length >= names.length * MIN_SHARED_NAMES;
}
