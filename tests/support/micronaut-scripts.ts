import { expect } from 'vitest';
import type { Finding, Repo } from '../../src/index.ts';
import { DEFAULT_VERSION, type ScriptOptions, upgradeSteps } from '../../src/recipes/micronaut-4/scripts/index.ts';

type Files = Record<string, string | Uint8Array>;

interface Options extends Partial<ScriptOptions> {
  /** Which files are the row's. All by default. */
  own?: RegExp;
  run?: Repo['run'];
}

export interface Upgraded {
  text(file: string): string;
  files: string[];
  changed: string[];
  findings: Finding[];
  /** `code file:line`, with `!` after the code where a person is needed. */
  found: string[];
}

/** Runs the scripts on files in memory. Every use also proves that they keep to the row, and that a second run changes nothing. */
export async function upgraded(given: Files, { own = /./, run, ...options }: Options = {}): Promise<Upgraded> {
  const before = new Map(Object.entries(given).map(([file, content]) => [file, Buffer.from(content)]));
  const files = new Map(before);
  const read = (file: string): Buffer => files.get(file) ?? expect.unreachable(`${file} does not exist`);
  async function pass(): Promise<Finding[]> {
    const findings: Finding[] = [];
    const steps = upgradeSteps({ to: DEFAULT_VERSION, ...options }, (repo) =>
      repo.files.filter((file) => own.test(file)),
    );
    for (const step of steps) {
      await step.run({
        files: [...files.keys()],
        exists: async (file) => files.has(file),
        readBytes: async (file) => read(file),
        read: async (file) => {
          if (!Buffer.from(read(file).toString()).equals(read(file))) throw new Error(`${file} is not UTF-8 text.`);
          return read(file).toString();
        },
        write: async (file, content) => void files.set(file, Buffer.from(content)),
        remove: async (file) => void files.delete(file),
        report: (finding) => void findings.push(finding),
        run,
      } as Repo);
    }
    return findings;
  }
  const texts = (): Record<string, string> =>
    Object.fromEntries([...files].map(([file, bytes]) => [file, bytes.toString()]));
  const findings = await pass();
  const once = texts();
  await pass();
  expect(texts()).toEqual(once);
  const changed = [...files.keys()].filter((file) => !before.get(file)?.equals(read(file)));
  expect(changed.filter((file) => !own.test(file))).toEqual([]);
  const found = findings.map(
    ({ code, needsPerson, file, line }) => `${code}${needsPerson ? '!' : ''} ${file}${line ? `:${line}` : ''}`,
  );
  return { text: (file) => read(file).toString(), files: [...files.keys()], changed, findings, found };
}

/** `group:artifact:version:scope`, of which the last two may be empty. */
export function artifact(notation: string, name: string = 'dependency'): string {
  const tags = ['groupId', 'artifactId', 'version', 'scope'];
  const parts = notation.split(':').map((value, index) => value && `<${tags[index]}>${value}</${tags[index]}>`);
  return `<${name}>${parts.join('')}</${name}>`;
}

export const dependencies = (...notations: string[]): string =>
  `<dependencies>${notations.map((one) => artifact(one)).join('')}</dependencies>`;

/** A POM with each part on a line of its own. */
export const pom = (parent: string, ...parts: string[]): string =>
  ['<project>', ...(parent ? [artifact(parent, 'parent')] : []), ...parts].join('\n  ').concat('\n</project>\n');

export const service = (...parts: string[]): string => pom('io.micronaut:micronaut-parent:3.10.4', ...parts);
