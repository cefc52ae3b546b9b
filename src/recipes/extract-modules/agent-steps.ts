import { agent, command, judge, type Repo, type Validator } from 'drover';
import { hasAgent, isTypeScript } from 'drover/toolkit';
import type { Delivered } from './deliver.ts';
import { rangeIn, readManifest } from './manifests.ts';
import type { Settings } from './options.ts';
import { extname, shellWords, withoutExtension } from './paths.ts';
import { differenceOf } from './same-program.ts';

const CONVERT = `These files were renamed from JavaScript, and need their types: {files}

Add annotations, interfaces, type aliases and \`import type\`, and nothing else. With its types erased, each file must be exactly the program that it is now: the same statements, names, imports and order. Declare a class's fields with \`declare\`. Prefer precise types to \`any\`. If you see a bug, keep it, and report it.`;

const WRITE_TESTS = `Write unit tests for {files}, in: {tests}

They are run with \`{command}\`. Follow the repository's other tests. Assert what the code does now, even where that is a bug, and report the bug.`;

const LINTERS = { eslint: 'eslint', '@biomejs/biome': 'biome lint', oxlint: 'oxlint' };
const RUNNERS = { vitest: 'vitest run', jest: 'jest', mocha: 'mocha', ava: 'ava' };
const TSCONFIG = 'tsconfig.extraction.json';
const SHOWN_ERRORS = 20;

export async function convert(repo: Repo, settings: Settings, delivered: readonly Delivered[]): Promise<void> {
  const files = delivered.filter(({ converts }) => converts).map(({ path }) => path);
  if (files.length === 0) return;
  await agent('convert', {
    ...{ touches: files.map(literally), inputs: files, prompt: CONVERT.replace('{files}', () => files.join(', ')) },
    validate: [
      staysTheSame(delivered),
      ...(await toolsFor(repo, settings, files)),
      judge('The types say what the code really takes and gives, and use `any` only where nothing better is known.'),
    ],
  }).run(repo);
}

export async function writeTests(repo: Repo, settings: Settings, delivered: readonly Delivered[]): Promise<void> {
  if (settings.writeTests === false || !hasAgent(repo) || delivered.length === 0) return;
  const files = delivered.map(({ path }) => path);
  const tests = files.map((path) => `${withoutExtension(path)}.test${extname(path)}`);
  const runner = settings.commands.test ?? (await firstDeclared(repo, RUNNERS)) ?? 'node --test';
  const words = { files: files.join(', '), tests: tests.join(', '), command: runner };
  const exist: Validator = ({ files: present }) =>
    tests.every((path) => present.includes(path)) || `It must write ${words.tests}.`;
  await agent('write tests', {
    ...{
      touches: tests.map(literally),
      inputs: files,
      prompt: WRITE_TESTS.replace(/\{(\w+)\}/g, (_, word: keyof typeof words) => words[word]),
    },
    validate: [
      exist,
      ...(await toolsFor(repo, settings, tests)),
      command(`${runner} ${shellWords(tests)}`),
      judge('The tests call the code under test, and would fail if its behaviour changed.'),
    ],
  }).run(repo);
}

export function staysTheSame(delivered: readonly Delivered[]): Validator {
  return async (repo) => {
    for (const { path, copy } of delivered) {
      const difference = differenceOf(copy, { path, text: await repo.read(path) });
      if (difference) return `${path} is not the old program. ${difference}`;
    }
    return true;
  };
}

async function toolsFor(repo: Repo, { commands }: Settings, files: readonly string[]): Promise<Validator[]> {
  const lint = commands.lint ?? (await firstDeclared(repo, LINTERS));
  const typed = files.filter(isTypeScript);
  const types = commands.types ? command(`${commands.types} ${shellWords(typed)}`) : typeChecks(typed);
  return [...(lint ? [command(`${lint} ${shellWords(files)}`)] : []), ...(typed.length > 0 ? [types] : [])];
}

/** Errors in other files were there before. The gates still compare those. */
export function typeChecks(files: readonly string[]): Validator {
  return async (repo) => {
    const own = {
      module: 'preserve',
      moduleResolution: 'bundler',
      target: 'esnext',
      jsx: 'preserve',
      strict: true,
      skipLibCheck: true,
    };
    const inherits = repo.files.includes('tsconfig.json');
    const compilerOptions = {
      ...(inherits ? {} : own),
      noEmit: true,
      allowJs: true,
      composite: false,
      incremental: false,
      rootDir: '.',
    };
    await repo.write(
      TSCONFIG,
      JSON.stringify({
        extends: inherits ? './tsconfig.json' : undefined,
        compilerOptions,
        files,
        include: ['**/*.d.ts'],
      }),
    );
    const { exitCode, output } = await repo.run(`tsc -p ${TSCONFIG} --pretty false`);
    const errors = output.split('\n').filter((line) => /\berror TS\d+/.test(line));
    const inOthers = (line: string): boolean =>
      /^\S.*\.[cm]?[jt]sx?\(\d+,\d+\)/.test(line) && !files.some((file) => line.startsWith(`${file}(`));
    const remaining = errors.filter((line) => !inOthers(line));
    if (exitCode === 0 || (errors.length > 0 && remaining.length === 0)) return true;
    return `tsc fails.\n${(remaining.length > 0 ? remaining : output.split('\n')).slice(0, SHOWN_ERRORS).join('\n')}`;
  };
}

async function firstDeclared(repo: Repo, commands: Record<string, string>): Promise<string | undefined> {
  const manifest = await readManifest(repo, 'package.json');
  return Object.entries(commands).find(([name]) => rangeIn(manifest, name))?.[1];
}

/** As a glob. */
const literally = (path: string): string => path.replace(/[()[\]{}*?!+@|^$]/g, '\\$&');
