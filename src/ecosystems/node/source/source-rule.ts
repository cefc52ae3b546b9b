import type { Finding } from '../../../model/finding.ts';
import type { FixKind } from '../../../model/repair.ts';
import type { FileRole } from './file-role.ts';
import { generatedFinding } from './generated.ts';
import type { Reader } from './own-modules.ts';
import { searchFiles } from './search-files.ts';
import { Source } from './source.ts';
import type { Syntax } from './syntax.ts';

export interface Nodes {
  from: string;
  to: string;
}

/** A place in a file that the new Node treats differently. */
export interface Spot {
  node: Syntax;
  /** A few words, for the summary of a fix. */
  subject: string;
  message: string;
  /** The code is ready for the difference, so it is no finding. */
  harmless?: boolean;
}

interface SourceSearch<Found extends Spot> {
  code: string;
  find(source: Source, nodes: Nodes, role: FileRole): Found[];
  /** Fills `source.imported`. */
  readsImports?: boolean;
  fix?: {
    kind: FixKind;
    /** Gets the subjects, and is followed by the number of files. */
    summary(subjects: string): string;
    /** The file's new text. `shipped` holds the spots of all shipped files. */
    rewrite(source: Source, spots: Found[], shipped: Found[]): string;
  };
}

interface Writer {
  write(path: string, content: Uint8Array): Promise<unknown>;
  report(finding: Finding): unknown;
}

interface Scope {
  node: Nodes;
  files: readonly string[];
}

export interface SourceRule {
  inspect(repo: Reader, match: Scope): Promise<Finding[]>;
  fixes?(repo: Reader, failure: Scope & { gates: readonly unknown[] }): Promise<SourceFix[]>;
}

interface SourceFix {
  kind: FixKind;
  summary: string;
  apply(repo: Writer): Promise<void>;
}

/** The gates judge the tests, so only shipped code needs a person. A finding in a test may explain a regression. */
const WEIGHT: Record<FileRole, Partial<Finding>> = { shipped: { needsPerson: true }, test: { risk: 2 }, aside: {} };
const NAMED_SUBJECTS = 3;

/** The rule of a skill that finds, and perhaps rewrites, something on the syntax tree of each file. */
export function sourceRule<Found extends Spot>({ code, find, fix, readsImports }: SourceSearch<Found>): SourceRule {
  const search = (repo: Reader, { node, files }: Scope) =>
    searchFiles(repo, files, (source, role) => find(source, node, role), readsImports);

  const inspect: SourceRule['inspect'] = async (repo, match) =>
    (await search(repo, match)).flatMap(({ source, role, spots }) =>
      harmful(spots).map(({ node, message }) => {
        return { code, message, file: source.path, line: node.range().start.line + 1, ...WEIGHT[role] };
      }),
    );
  if (!fix) return { inspect };

  const fixes: SourceRule['fixes'] = async (repo, failure) => {
    const results = await search(repo, failure);
    const shipped = results.flatMap(({ role, spots }) => (role === 'shipped' ? spots : []));
    const changes = results.flatMap(({ source, role, encoding, spots }) => {
      const text = encoding && harmful(spots).length > 0 ? fix.rewrite(source, spots, shipped) : source.text;
      const rewritten = text === source.text ? source : new Source(source.path, text, source.imported);
      if (rewritten === source || rewritten.errors > source.errors) return [];
      const left = harmful(find(rewritten, failure.node, role));
      const times = (list: Found[], subject: string): number => list.filter((spot) => spot.subject === subject).length;
      const subjects = harmful(spots).map(({ subject }) => subject);
      const mended = subjects.filter((subject) => times(left, subject) < times(harmful(spots), subject));
      const caveat = generatedFinding(source.path, source.text);
      return mended.length > 0 ? { path: source.path, role, mended, caveat, bytes: Buffer.from(text, encoding) } : [];
    });
    // An edit to a test adds to the risk, so tests are left alone while the gates are green.
    const scopes = failure.gates.length === 0 ? [['shipped']] : [['shipped', 'test'], ['shipped'], Object.keys(WEIGHT)];
    const offers = scopes.map((roles) => changes.filter(({ role }) => roles.includes(role)));
    return offers
      .filter(({ length }, index) => length > 0 && offers.findIndex((other) => other.length === length) === index)
      .map((files) => ({
        kind: fix.kind,
        summary: `${fix.summary(listOf(files.flatMap(({ mended }) => mended)))} in ${countOf(files)}`,
        async apply(checkout) {
          for (const { path, bytes, caveat } of files) {
            await checkout.write(path, bytes);
            if (caveat) checkout.report(caveat);
          }
        },
      }));
  };
  return { inspect, fixes };
}

function harmful<Found extends Spot>(spots: Found[]): Found[] {
  return spots.filter(({ harmless }) => !harmless);
}

function listOf(subjects: string[]): string {
  const distinct = [...new Set(subjects)];
  const more = distinct.length - NAMED_SUBJECTS;
  return distinct.slice(0, NAMED_SUBJECTS).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function countOf({ length }: unknown[]): string {
  return `${length} file${length === 1 ? '' : 's'}`;
}
