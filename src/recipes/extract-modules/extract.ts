import { type Repo, type Step, step } from 'drover';
import { awaiting, DroverError, describeCut, Interrupted, needsOf, setJson } from 'drover/toolkit';
import semver from 'semver';
import { convert, staysTheSame, writeTests } from './agent-steps.ts';
import { ownAssets } from './assets.ts';
import { moveConstants } from './constants.ts';
import { type Delivered, deliver } from './deliver.ts';
import { differencesFromPackage } from './drift.ts';
import { formatStep } from './format.ts';
import { assess, lostEffects } from './hazards.ts';
import { declare, readManifest } from './manifests.ts';
import { Monolith, packagesOf } from './monolith.ts';
import type { Settings } from './options.ts';
import { type Packed, type Parcel, pack, specifierOf, subpathOf } from './parcel.ts';
import { checkParity, type Pair } from './parity-run.ts';
import { dirname, extname, join } from './paths.ts';
import { findSwitch, originalAt, relocated, writeSwitches } from './switch.ts';
import { stubText } from './switch-text.ts';

interface Extraction {
  files: readonly string[];
  flag: string;
  /** The version that holds the files, where the package is in another repository. */
  version?: string;
}

const UNPUBLISHED =
  /ETARGET|E404|notarget|No matching version|NO_MATCHING_VERSION|ERR_PNPM_FETCH_404|Couldn't find any versions|No candidates found|Not found/i;
const PUBLISH_WAIT_MS = 60_000;

/** Copies files into their package, and puts a switch in their place. */
export function extractionSteps(settings: Settings, { files, flag, version }: Extraction): Step[] {
  let delivered: Delivered[] = [];
  let pairs: Pair[] = [];

  async function move(repo: Repo): Promise<void> {
    const monolith = await Monolith.open(repo, settings);
    refuseUnlessFree(monolith, files);
    const assets = isAbroad(monolith) ? new Set<string>() : await ownAssets(monolith, files);
    const packed = await pack(monolith, files, assets);
    const { flagged, findings } = await assess(monolith, files);
    const { home, parcel } = packed;
    const originals = await Promise.all(files.map((path) => originalAt(monolith, path, files)));
    for (const finding of [...findings, ...packed.findings, ...lostEffects(monolith, files, packed)])
      repo.report(finding);
    if (home.repository) await takeVersion(repo, monolith, files, packed, String(version));
    else delivered = await deliver(repo, settings, parcel, home.dir, await moveConstants(repo, monolith, packed));

    const moved = (file: string): string => specifierOf(home.name, subpathOf(monolith, file));
    const places = new Map([...assets].map((asset) => [asset, join(home.dir, subpathOf(monolith, asset))]));
    if (flagged) await writeSwitches(repo, monolith, files, flag, { specifierOf: moved, assets: places });
    else for (const original of originals) await repo.write(original.path, stubText(original, moved(original.path)));
    for (const asset of assets) await repo.remove(asset);
    pairs = originals.map((original, index) => ({
      original: { ...original, text: relocated(monolith, original, original.path, places) },
      before: '',
      after: delivered[index] ? `./${delivered[index].path}` : moved(original.path),
    }));
    monolith.graph.save();
  }

  async function prove(repo: Repo): Promise<void> {
    const monolith = await Monolith.open(repo, settings);
    for (const pair of pairs) {
      const { path, text } = pair.original;
      const legacy = findSwitch(monolith, path)?.legacy;
      // With no switch the old file is gone, so it is put back for the while, and the others of its cycle too.
      const stubs = legacy
        ? []
        : await Promise.all(pairs.map(async ({ original }) => ({ ...original, stub: await repo.read(original.path) })));
      for (const each of stubs) await repo.write(each.path, each.text);
      await checkParity(
        repo,
        { ...pair, original: { path, text }, before: `./${legacy ?? path}` },
        settings.seed,
        monolith,
      );
      for (const each of stubs) await repo.write(each.path, each.stub);
    }
  }

  return [
    step('copy into the package, behind a switch', move),
    ...refiningSteps(settings, () => delivered),
    step('run old and new on the same inputs', prove),
  ];
}

/** The half of an extraction that lands first, in the package's own repository. */
export function publishingSteps(settings: Settings, parcel: Parcel): Step[] {
  let delivered: Delivered[] = [];

  async function copy(repo: Repo): Promise<void> {
    const { dir = '.' } = packagesOf(settings).find(({ name }) => name === parcel.package) ?? {};
    delivered = await deliver(repo, settings, parcel, dir);
    const path = join(dir, 'package.json');
    const next = semver.inc(String((await readManifest(repo, path)).version), 'patch');
    if (!next) throw new DroverError('package-version', `${path} has no version to raise.`, 'Give it one.');
    await repo.write(path, setJson(await repo.read(path), ['version'], next));
    await repo.refreshLockfile();
  }

  async function prove(repo: Repo): Promise<void> {
    for (const { path, copy: original } of delivered.filter(({ converts }) => converts)) {
      const before = join(dirname(path), `before-conversion${extname(original.path)}`);
      await repo.write(before, original.text);
      await checkParity(repo, { original, before: `./${before}`, after: `./${path}` }, settings.seed);
      await repo.remove(before);
    }
  }

  return [
    step('copy into the package', copy),
    ...refiningSteps(settings, () => delivered),
    step('run old and new on the same inputs', prove),
  ];
}

function refiningSteps(settings: Settings, delivered: () => readonly Delivered[]): Step[] {
  async function compareTrees(repo: Repo): Promise<void> {
    const verdict = await staysTheSame(delivered())(repo);
    if (typeof verdict === 'string') throw new DroverError('program-changed', verdict);
    for (const { path, converts } of delivered()) {
      repo.report({
        code: 'same-program',
        file: path,
        message: `It has the old file's symbols, and ${converts ? 'with its types erased ' : 'but for its imports '}it is the old program.`,
      });
    }
  }
  return [
    step('convert to TypeScript', (repo) => convert(repo, settings, delivered())),
    step('write tests', (repo) => writeTests(repo, settings, delivered())),
    ...formatStep(settings),
    step('compare the syntax trees', compareTrees),
  ];
}

/** The base may have moved since the plan freed the row. */
function refuseUnlessFree(monolith: Monolith, files: readonly string[]): void {
  const { graph, origins, roleOf } = monolith;
  for (const path of files) {
    const file = graph.files.get(path);
    const next = 'It starts again when the default branch moves. To leave it out: drover skip {row}';
    if (!file || roleOf(path) !== 'moves')
      throw new DroverError('not-free', `${path} is no longer a file to move.`, next);
    const { files: needed, obstacles } = needsOf(file, graph, origins, { roleOf, typesBlock: isAbroad(monolith) });
    const awaited = [...needed.keys()].find((each) => !files.includes(each));
    const why = obstacles[0] ? describeCut(obstacles[0]) : awaited && `${path} imports ${awaited}, which has not moved`;
    if (why) throw new DroverError('not-free', `${why}.`, next);
  }
}

export const isAbroad = ({ packages }: Monolith): boolean => packages.some(({ repository }) => repository);

async function takeVersion(
  repo: Repo,
  monolith: Monolith,
  files: readonly string[],
  packed: Packed,
  version: string,
): Promise<void> {
  const { name } = packed.home;
  for (const path of new Set(files.map((file) => monolith.manifestPathOf(file)))) {
    const present = semver.minVersion(
      String(Object(monolith.manifests.get(path)?.dependencies)[name] ?? '0.0.0').replace(/^\D*$/, '0.0.0'),
    );
    if (!present || semver.lt(present, version)) await declare(repo, path, 'dependencies', { [name]: `^${version}` });
  }
  try {
    await repo.refreshLockfile();
    await repo.run('true');
  } catch (error) {
    if (!(error instanceof DroverError && UNPUBLISHED.test(error.message))) throw error;
    throw new Interrupted(awaiting('world', PUBLISH_WAIT_MS, `The registry does not have ${name}@${version} yet.`));
  }
  const [first] = await differencesFromPackage(repo, monolith, files);
  if (first) {
    throw new DroverError(
      'implementations-differ',
      `${name}@${version} differs from the monolith. ${first}`,
      'Make the two agree.',
    );
  }
}
