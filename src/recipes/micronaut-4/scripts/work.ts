import type { Finding, Repo } from 'drover';
import { DroverError, jvm } from 'drover/toolkit';

const CONCERNS_US = /micronaut|javax\./i;

/** One step's hold on a repository: it reads any file, and writes only the row's own. */
export class Work {
  readonly repo: Repo;
  readonly to: string;
  /** What tests keep as data is not part of the build. */
  readonly own: readonly string[];
  readonly #texts = new Map<string, Promise<string>>();

  constructor(repo: Repo, own: readonly string[], to: string) {
    this.repo = repo;
    this.own = own.filter(
      (file) => !/(^|\/)src\/test\/resources\/.*(\.(java|kts?|groovy|gradle)|pom\.xml)$/.test(file),
    );
    this.to = to;
  }

  /** For looking at, in whatever encoding: all that is looked for is ASCII. */
  peek(file: string): Promise<string> {
    const text =
      this.#texts.get(file) ??
      this.repo.readBytes(file).then((bytes) => Buffer.from(bytes).toString().replaceAll('\0', ''));
    this.#texts.set(file, text);
    return text;
  }

  /** All of the change or none. A file that cannot be read or parsed goes to a person, if `concerns` finds anything in it. */
  async edit(file: string, change: (text: string) => string, concerns: RegExp = CONCERNS_US): Promise<void> {
    const refuse = async (error: unknown): Promise<undefined> => {
      if (!concerns.test(await this.peek(file))) return;
      const message = `${error instanceof Error ? error.message : error} It was left as it is.`;
      this.repo.report({ code: 'not-migrated', message, file, needsPerson: true });
    };
    const text = await this.repo.read(file).catch(refuse);
    if (text === undefined) return;
    let changed: string;
    try {
      // UTF-16 with no BOM passes for UTF-8.
      if (text.includes('\0')) throw new DroverError('broken-source', `${file} is not UTF-8 text.`);
      changed = change(text);
    } catch (error) {
      if (error instanceof DroverError) return refuse(error);
      throw error;
    }
    if (changed === text) return;
    await this.repo.write(file, changed);
    this.#texts.set(file, Promise.resolve(changed));
  }

  /** `at` is a position in what `peek` gives. */
  async report(file: string, at: number, finding: Finding): Promise<void> {
    this.repo.report({ ...finding, file, line: jvm.lineAt(await this.peek(file), at) });
  }
}

/** Nothing for a file that does not parse, which the step that edits it reports. */
export function unlessBroken<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof DroverError) return undefined;
    throw error;
  }
}
