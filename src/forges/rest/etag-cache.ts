import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

interface Kept {
  etag: string;
  /** `RestOptions.etagOf` gave this very ETag, so it can be trusted to give the one for another token. */
  derivable: boolean;
  /** Those that describe the list, which a 304 need not repeat. */
  headers: Record<string, string>;
  text: string;
}

const KEPT_HEADERS = /^(link|content-type|x-total.*|x-.*page)$/;
/** Forges put clone and runner tokens in what they say of a repository. */
const HOLDS_A_TOKEN = /"\w*token"\s*:\s*"[^"]/;
const DAY_MS = 86_400_000;
const LIFE_MS = 14 * DAY_MS;

const digest = (text: string): string => createHash('sha256').update(text).digest('hex');

/**
 * Replies by URL. The forge is asked each time whether one still holds, so tokens can share them. The cache only saves
 * requests, so no trouble with it is an error.
 */
export class EtagCache {
  readonly #dir: string;
  #sweptAt = 0;

  constructor(cacheDir: string) {
    this.#dir = join(cacheDir, 'forge-replies');
  }

  async read(url: URL): Promise<Kept | undefined> {
    const stored = await readFile(join(this.#dir, digest(url.href)), 'utf8').catch(() => '');
    const entry = stored.slice(65);
    return stored.slice(0, 64) === digest(entry) ? JSON.parse(entry) : undefined;
  }

  async write(url: URL, reply: { headers: Headers; text: string }, derived?: string): Promise<void> {
    const etag = reply.headers.get('etag');
    if (!etag || HOLDS_A_TOKEN.test(reply.text)) return;
    const headers = Object.fromEntries([...reply.headers].filter(([name]) => KEPT_HEADERS.test(name)));
    const kept: Kept = { etag, derivable: etag.replace(/^W\//, '') === derived, headers, text: reply.text };
    const entry = JSON.stringify(kept);
    const draft = join(this.#dir, `${randomUUID()}.draft`);
    try {
      await mkdir(this.#dir, { recursive: true, mode: 0o700 });
      await writeFile(draft, `${digest(entry)}\n${entry}`, { mode: 0o600 });
      await rename(draft, join(this.#dir, digest(url.href)));
      await this.#sweep();
    } catch {
      await rm(draft, { force: true }).catch(() => {});
    }
  }

  /** Each commit leaves entries that nobody asks for again. */
  async #sweep(): Promise<void> {
    const now = Date.now();
    if (now - this.#sweptAt < DAY_MS) return;
    this.#sweptAt = now;
    const ageOf = async (file: string): Promise<number> =>
      now - ((await stat(join(this.#dir, file)).catch(() => undefined))?.mtimeMs ?? 0);
    if ((await ageOf('swept')) < DAY_MS) return;
    await writeFile(join(this.#dir, 'swept'), '', { mode: 0o600 });
    for (const file of await readdir(this.#dir)) {
      const draftLife = file.endsWith('.draft') ? DAY_MS : LIFE_MS;
      if ((await ageOf(file)) > draftLife) await rm(join(this.#dir, file), { force: true });
    }
  }
}
