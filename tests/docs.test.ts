import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { mkdir, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { references } from '../tools/docs/references.ts';
import { test } from './support/story.ts';

const ROOT = join(import.meta.dirname, '..');
const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const MANUAL = readdirSync(join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.md'))
  .map((file) => join('docs', file));
const PAGES = ['README.md', 'ARCHITECTURE.md', 'CONTRIBUTING.md', ...MANUAL];

const proseOf = (page: string) => read(page).replace(/^ *(`{3,}).*?^ *\1$/gms, '');

function linksOf(page: string) {
  const prose = proseOf(page).replace(/`[^`\n]*`/g, '');
  return [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    ...{ page, anchor },
    file: path ? join(dirname(page), path) : page,
  }));
}

/** As GitHub makes them. */
function anchorsOf(page: string) {
  return [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

/** An example may show just some fields of a migration, or leave out all of its imports. */
function moduleOf(example: string, line: number) {
  const isFields = /^\w+:/.test(example);
  const head = [
    /^import /m.test(example)
      ? ''
      : "import { command, defineMigration } from 'drover'; import { micronaut4 } from 'drover/recipes';",
    isFields ? "export const fields: Partial<import('drover').Migration> = {" : '',
  ];
  // So that an error names the page's own line.
  return `${head.join('')}${'\n'.repeat(line)}${example}${isFields ? '};' : ''}`;
}

test('the references are what the code gives: else run `npm run docs`', async () => {
  for (const [path, text] of Object.entries(await references())) expect(read(path), path).toBe(text);
});

test('every link and anchor resolves, and the README leads to every page', () => {
  const broken = PAGES.flatMap(linksOf).filter(
    ({ file, anchor }) => !existsSync(join(ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor)),
  );
  const listed = linksOf('README.md').map(({ file }) => file);
  expect({ broken, unlisted: MANUAL.filter((page) => !listed.includes(page)) }).toEqual({ broken: [], unlisted: [] });
});

test("every example in TypeScript passes against the package's types", async ({ user }) => {
  const examples = PAGES.flatMap((page) =>
    [...read(page).matchAll(/^```(?:ts|typescript)\n(.*?)^```/gms)].map(({ 1: example, index, input }) => {
      const line = input.slice(0, index).split('\n').length;
      return [`${page}.${line}.mts`, moduleOf(example, line)];
    }),
  );
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: 'nodenext',
    lib: ['es2023'],
    types: ['node'],
  };
  await user.write({
    ...Object.fromEntries(examples),
    'readers-own.d.ts': "declare module '@acme/*'; declare module '*/legacy.js';",
    'wrong.mts': moduleOf("merge: { auto: 'yes' },", 0),
    'tsconfig.json': JSON.stringify({ compilerOptions }),
  });
  await mkdir(join(user.dir, 'node_modules'));
  await symlink(ROOT, join(user.dir, 'node_modules/drover'));
  await symlink(join(ROOT, 'node_modules/@types'), join(user.dir, 'node_modules/@types'));

  const { stdout } = await execa(join(ROOT, 'node_modules/.bin/tsc'), { cwd: user.dir, reject: false });
  expect(examples.length).toBeGreaterThan(20);
  expect(stdout.split('\n')).toEqual([expect.stringMatching(/^wrong\.mts.*'string' is not assignable/)]);
});
