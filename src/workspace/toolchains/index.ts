import { readFile, realpath, writeFile } from 'node:fs/promises';
import { resolve as absolute, join } from 'node:path';
import semver from 'semver';
import { codeOf, DroverError, messageOf } from '../../model/errors.ts';
import { ensureEntry } from './cache-entry.ts';
import { condaForge } from './conda-forge.ts';
import { findInstalled, versionAt } from './installed.ts';
import { memoise } from './memoise.ts';
import { anchorOf, byNearness } from './nearest.ts';
import { officialDistribution } from './official.ts';
import type { Environment, NodeSource, NodeToolchain } from './toolchain.ts';

export type { NodeToolchain } from './toolchain.ts';

interface NodeToolchainsOptions {
  cacheDir: string;
  env: Environment;
  signal?: AbortSignal;
  onDownload?: (message: string) => void;
}

export interface NodeToolchains {
  /** The version may lie outside an exact or minor range that nobody has: record the one that is returned. */
  resolve(range: string): Promise<NodeToolchain>;
  installed(): Promise<NodeToolchain[]>;
  /** The download sources that answer, in order. */
  sources(): Promise<string[]>;
}

/** A version that is on this machine, or that a source lists. */
interface Offer {
  version: string;
  from: string;
  take(): Promise<NodeToolchain>;
}

/** Long enough for the rows of a fleet to share one failed look-up, short enough for a retry to try again. */
const KEEP_FAILURE_MS = 60_000;
const DOWNLOADS_TO_TRY = 3;

export function nodeToolchains({ cacheDir, env, signal, onDownload }: NodeToolchainsOptions): NodeToolchains {
  const downloads = absolute(cacheDir, 'node');
  const resolved = memoise<NodeToolchain>(KEEP_FAILURE_MS);
  const taken = memoise<NodeToolchain>(KEEP_FAILURE_MS);
  const listed = memoise<string[]>(KEEP_FAILURE_MS);
  const sources = (): NodeSource[] => chosenSources(env, absolute(cacheDir), signal);
  const versionsOf = (source: NodeSource): Promise<string[]> => listed(source.name, () => source.versions());
  /** Beside a download: the later releases of its major that its source offered. */
  const laterFile = (source: string, version: string): string => join(downloads, source, version, 'later');

  async function download(source: NodeSource, version: string): Promise<NodeToolchain> {
    const install = async (home: string): Promise<void> => {
      onDownload?.(`Downloading Node ${version} (${source.name})`);
      await source.install(version, home);
      if ((await versionAt(home)) !== version) throw new Error(`its Node ${version} does not run on this machine`);
      const range = `>${version} ${semver.major(version)}.x`;
      const later = (await versionsOf(source)).filter((other) => semver.satisfies(other, range));
      await writeFile(laterFile(source.name, version), later.join('\n'));
    };
    const home = await ensureEntry(join(downloads, source.name, version), 'bin/node', install, signal);
    return { version, home: await realpath(home), source: source.name };
  }

  async function offersOf(source: NodeSource): Promise<Offer[]> {
    const versions = [...new Set(await versionsOf(source))].filter((version) => semver.valid(version) === version);
    return semver.rsort(versions).map((version) => ({
      version,
      from: source.name,
      take: () => taken(`${source.name} ${version}`, () => download(source, version)),
    }));
  }

  /** A download for one row's exact pin must not become the Node of every row that names only its major. */
  async function isSuperseded({ from, version }: Offer, range: string): Promise<boolean> {
    const later = await readFile(laterFile(from, version), 'utf8').catch(() => '');
    return semver.maxSatisfying(later.split('\n'), range) !== null;
  }

  async function find(range: string): Promise<NodeToolchain> {
    if (semver.validRange(range) === null) {
      throw new DroverError('toolchain-missing', `"${range}" is not a Node version.`, 'Name one, such as 22.');
    }
    const failures = new Set<string>();
    const attempt = <T>(from: string, work: Promise<T>): Promise<T | undefined> =>
      work.catch((error: unknown) => {
        signal?.throwIfAborted();
        if (codeOf(error) === 'ENOSPC') throw error;
        failures.add(`${from}: ${messageOf(error)}`);
        return undefined;
      });
    const firstOf = async (offers: Offer[]): Promise<NodeToolchain | undefined> => {
      for (const offer of offers) {
        const node = await attempt(offer.from, offer.take());
        if (node) return node;
      }
      return undefined;
    };
    const fits = ({ version }: Offer): boolean => semver.satisfies(version, range);

    const local = (await findInstalled(env, downloads)).map(offerOf);
    const [current, superseded]: [Offer[], Offer[]] = [[], []];
    for (const offer of local.filter(fits)) ((await isSuperseded(offer, range)) ? superseded : current).push(offer);
    const present = await firstOf(current);
    if (present) return present;

    const remote: Offer[] = [];
    for (const source of sources()) {
      const offers = (await attempt(source.name, offersOf(source))) ?? [];
      const fetched = await firstOf(offers.filter(fits).slice(0, DOWNLOADS_TO_TRY));
      if (fetched) return fetched;
      remote.push(...offers.filter((offer) => !fits(offer)));
    }

    const anchor = anchorOf(range);
    const near = anchor ? byNearness(anchor, [...local, ...byNearness(anchor, remote).slice(0, DOWNLOADS_TO_TRY)]) : [];
    const standIn = await firstOf([...superseded, ...near]);
    if (standIn) return standIn;
    const causes = failures.size > 0 ? ` (${[...failures].join('; ')})` : '';
    throw new DroverError(
      'toolchain-missing',
      `Node ${range} is needed, and no installed or downloadable Node ${anchor?.major ?? range} was found${causes}.`,
      'Install it.',
    );
  }

  return {
    resolve: (range) => resolved(range, () => find(range)),
    installed: () => findInstalled(env, downloads),
    async sources() {
      const answers = await Promise.allSettled(sources().map((source) => versionsOf(source).then(() => source.name)));
      return answers.flatMap((answer) => (answer.status === 'fulfilled' ? [answer.value] : []));
    },
  };
}

/** A folder's name is only a claim, and evidence names the Node that ran, so the binary is asked. */
function offerOf(node: NodeToolchain): Offer {
  return {
    version: node.version,
    from: node.source,
    async take() {
      if ((await versionAt(node.home)) !== node.version)
        throw new Error(`${node.home} does not run as ${node.version}`);
      return node;
    },
  };
}

function chosenSources(env: Environment, cacheDir: string, signal?: AbortSignal): NodeSource[] {
  const names = (env.DROVER_NODE_SOURCES ?? 'conda-forge,official').split(/[\s,]+/);
  return names.flatMap((name) => {
    if (name === '' || name === 'none') return [];
    if (name === 'conda-forge') return condaForge(env, cacheDir, signal) ?? [];
    if (name === 'official') return officialDistribution(env, signal);
    throw new DroverError(
      'unknown-node-source',
      `DROVER_NODE_SOURCES names "${name}", which is not a source.`,
      'Use conda-forge, official or none, with commas between them.',
    );
  });
}
