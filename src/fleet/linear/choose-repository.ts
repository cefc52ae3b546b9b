import { posix } from 'node:path';
import type { Ticket } from '../../integrations/linear/ticket.ts';
import { type Address, addressOf, declaredIn, type Mention, mentionsIn } from './mentions.ts';

/** A repository that tickets may name. */
export interface Allowed {
  target: string;
  /** Its path on its forge, which differs from its URL's where the forge is served from a folder. */
  name?: string;
}

export interface Refusal {
  why: 'none' | 'not-allowed' | 'ambiguous';
  /** Only ever the ticket's own words, so that no ticket can list the repositories. */
  named: string[];
}

interface Entry extends Address {
  target: string;
  name: string;
}

const PUBLIC_FORGES = ['github.com', 'gitlab.com', 'bitbucket.org', 'codeberg.org'];

const isWithin = (path: string, folder: string): boolean => `${path}/`.startsWith(`${folder}/`);

export function isSameRepository(one: string, other: string): boolean {
  const [a, b] = [addressOf(one), addressOf(other)];
  return a.host ? a.host === b.host && a.path === b.path : one === other;
}

/** A ticket only picks from the list: the target is always the migration's own spelling, and never the ticket's. */
export class Repositories {
  readonly #entries: Entry[];

  constructor(allowed: readonly Allowed[]) {
    this.#entries = allowed.map(({ target, name }) => {
      const address = addressOf(target);
      return { ...address, target, name: name?.toLowerCase() ?? address.path };
    });
  }

  /** A `Repo:` line decides. Without one, the whole ticket must speak of just one repository. */
  choose({ title, description }: Pick<Ticket, 'title' | 'description'>): { target: string } | Refusal {
    const declared = declaredIn(description);
    const mentions = declared.length > 0 ? declared : mentionsIn(`${title}\n${description}`);
    const meant = mentions
      .map((mention) => ({ mention, targets: this.#targetsFor(mention, declared.length > 0) }))
      .filter(({ mention, targets }) => declared.length > 0 || targets.length > 0 || this.#isRepository(mention));
    const named = [...new Set(meant.map(({ mention }) => mention.text))];
    const [target, other] = new Set(meant.flatMap(({ targets }) => targets));
    if (!target) return { why: meant.length > 0 ? 'not-allowed' : 'none', named };
    return other || meant.some(({ targets }) => targets.length === 0) ? { why: 'ambiguous', named } : { target };
  }

  #targetsFor({ host, path }: Mention, isDeclared: boolean): string[] {
    if (path.split('/').includes('..')) return [];
    // A link to a file or a pull request names its repository.
    const holding = this.#entries.filter((entry) =>
      host ? entry.host === host && isWithin(path, entry.path) : isWithin(path, entry.name),
    );
    const shortened = isDeclared && !host ? this.#entries.filter((entry) => entry.path.endsWith(`/${path}`)) : [];
    return (holding.length > 0 ? holding : shortened).map(({ target }) => target);
  }

  /** Tells a repository that is not allowed from `and/or`, a file, or a link to some other project's issue. */
  #isRepository({ host, path, text }: Mention): boolean {
    if (path.startsWith('./')) return false;
    const isSibling = this.#entries.some((entry) =>
      host
        ? entry.host === host && isWithin(path, posix.dirname(entry.path))
        : isWithin(path, posix.dirname(entry.name)),
    );
    if (isSibling || !host) return isSibling;
    const isForge = PUBLIC_FORGES.includes(host) || this.#entries.some((entry) => entry.host === host);
    return text.endsWith('.git') || (isForge && path.split('/').length === 2);
  }
}
