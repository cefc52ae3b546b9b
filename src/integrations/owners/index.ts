import { CATALOG_FILES, catalogOwners } from './backstage.ts';
import { CODEOWNERS_FILES, codeOwners } from './codeowners.ts';
import { mappedOwners } from './mapping.ts';
import { type OwnerFile, readWithinLimits } from './within-limits.ts';

export interface OwnerQuery {
  /** A file of the base commit, by its path from the repository's root. */
  read(path: string): Promise<string | undefined>;
  changed: readonly string[];
  /** What the target is known by: `acme/billing`, `billing`, its URL. */
  names: readonly string[];
  /** Owners by a glob of a name. */
  mapping?: Readonly<Record<string, string | readonly string[]>>;
  forge?: 'github' | 'gitlab' | 'gitea';
}

export interface Ownership {
  owners: string[];
  /** `mapping`, or the path of the file that names them. */
  source?: string;
  /** What could not be read, as sentences. */
  notes: string[];
}

export const OWNER_FILES: readonly string[] = [
  ...['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS', '.gitlab/CODEOWNERS', '.gitea/CODEOWNERS'],
  ...['.forgejo/CODEOWNERS', 'catalog-info.yaml', 'catalog-info.yml'],
];

const MOST_OWNERS = 50;
const BATCH = 200;

/** From the first of the mapping, CODEOWNERS and Backstage that names anybody. It throws only what `read` throws. */
export async function findOwners(query: OwnerQuery): Promise<Ownership> {
  const notes: string[] = [];
  const found = (source: string, named: readonly string[]): Ownership => {
    const owners = [...new Map(named.map((owner) => [owner.toLowerCase(), owner])).values()];
    if (owners.length > MOST_OWNERS) notes.push(`Only the first ${MOST_OWNERS} of ${owners.length} owners are kept.`);
    return { owners: owners.slice(0, MOST_OWNERS), source, notes };
  };

  const mapped = mappedOwners(query.mapping ?? {}, query.names);
  if (mapped.length > 0) return found('mapping', mapped);

  const places = placesFor(query.forge);
  const rules = await firstOf(places, query);
  if (rules) {
    const owners = readWithinLimits(rules, notes, (file, note) => codeOwners(file, query.forge, note)(query.changed));
    if (owners.length > 0) return found(rules.path, owners);
  } else {
    const elsewhere = placesFor(undefined).filter((path) => !places.includes(path));
    const stray = await firstOf(elsewhere, query);
    if (stray) notes.push(`This forge does not read ${stray.path}. It looks for ${places.join(', ')}.`);
  }

  const catalog = await firstOf(CATALOG_FILES, query);
  const owners = catalog ? readWithinLimits(catalog, notes, catalogOwners) : [];
  return catalog && owners.length > 0 ? found(catalog.path, owners) : { owners: [], notes };
}

/** Like `findOwners` for many sets of files, with the rules read once for each batch. */
export async function findOwnersOfEach(
  query: Omit<OwnerQuery, 'changed'>,
  sets: readonly (readonly string[])[],
): Promise<string[][]> {
  const rules = await firstOf(placesFor(query.forge), query);
  const read: OwnerQuery['read'] = async (path) => (path === rules?.path ? undefined : query.read(path));
  const { owners: general, source } = await findOwners({ ...query, read, changed: [] });
  const found: string[][] = [];
  const notes: string[] = [];
  for (let start = 0; rules && source !== 'mapping' && start < sets.length && found.length === start; start += BATCH) {
    readWithinLimits(rules, notes, (file, note) => {
      found.push(...sets.slice(start, start + BATCH).map(codeOwners(file, query.forge, note)));
      return [];
    });
    await new Promise(setImmediate);
  }
  return sets.map((_, index) => (found[index]?.length ? found[index].slice(0, MOST_OWNERS) : general));
}

const placesFor = (forge: OwnerQuery['forge']): readonly string[] =>
  forge ? CODEOWNERS_FILES[forge] : OWNER_FILES.filter((path) => !CATALOG_FILES.includes(path));

async function firstOf(paths: readonly string[], query: Pick<OwnerQuery, 'read'>): Promise<OwnerFile | undefined> {
  for (const path of paths) {
    const text = await query.read(path);
    if (text !== undefined) return { path, text };
  }
  return undefined;
}
