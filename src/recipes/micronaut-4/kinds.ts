import { type Repo, type Row, type Step, step } from 'drover';
import type { Gates, RowKind } from 'drover/toolkit';
import { type Brief, briefOf, prepares, scopeOf } from './brief.ts';
import { freeze } from './frozen/freeze.ts';
import { removeCopies, thaw } from './frozen/thaw.ts';
import { type Layout, layoutOf, ownFiles, sharedFiles } from './layout/index.ts';
import type { Micronaut4Options } from './options.ts';
import { DEFAULT_VERSION, upgradeSteps } from './scripts/index.ts';
import { CLEAN_UP, MODULE } from './survey.ts';

/** For a row that holds no service to start or to deploy. */
const NOTHING_RUNS: Gates = { boot: false, behaviour: false, deploy: false };

export function kindsFor(options: Micronaut4Options): Record<string, (row: Row) => RowKind> {
  const { to = DEFAULT_VERSION, bazel } = options;

  /** Only the first step can read the layout of the base commit, so it chooses the files for the others. */
  function stepsOn(
    name: string,
    begin: (repo: Repo, layout: Layout) => Promise<string[]>,
    buildozer?: readonly string[],
  ): Step[] {
    let files: string[] = [];
    return [
      step(name, async (repo) => {
        files = await begin(repo, await layoutOf(repo, options));
      }),
      ...upgradeSteps({ to, bazel: buildozer && { buildozer } }, () => files),
    ];
  }

  function moving(row: Row): RowKind {
    const brief = briefOf(row);
    if (!brief) return { steps: [] };
    const { gaps, ...module } = brief;
    const isWhole = row.kind !== MODULE;
    const buildozer = typeof bazel?.buildozer === 'function' ? bazel.buildozer(module) : bazel?.buildozer;
    const isLibrary = !isWhole && !options.modules && module.services.length + gaps.length === 0;
    const own = options.gates?.(module) ?? {};
    const gates = { ...(isLibrary ? NOTHING_RUNS : gatesOf(brief)), ...own };
    async function begin(repo: Repo, layout: Layout): Promise<string[]> {
      // Whoever gives a gate of their own has filled its gaps.
      for (const gap of gaps) if (!(gap.code === 'not-booted' ? own.boot : own.behaviour)) repo.report(gap);
      if (isWhole) {
        const others = new Set(
          layout.modules.flatMap(({ dir, pending }) => (pending ? [] : ownFiles(repo, layout, dir))),
        );
        return repo.files.filter((file) => !others.has(file));
      }
      await thaw(repo, layout.poms, module.dir);
      return ownFiles(repo, layout, module.dir);
    }
    return {
      title: `Upgrade ${isWhole ? '' : `${module.dir} `}to Micronaut ${to}`,
      steps: stepsOn('find the files', begin, buildozer),
      gates,
      scope: scopeOf(row),
    };
  }

  const preparing: RowKind = {
    title: 'Prepare for Micronaut 4',
    description: `Modules will move one at a time. Until each does, it builds on frozen copies of the parents and libraries that it shares, so a later fix to an original reaches it only if it is made in the copy too. The parents themselves move to Micronaut ${to} here. A last change deletes the copies.`,
    steps: [],
    gates: NOTHING_RUNS,
    vouchesForAll: true,
  };
  async function prepare(repo: Repo, layout: Layout): Promise<string[]> {
    await freeze(repo, layout);
    return sharedFiles(repo, layout);
  }

  return {
    change: (row) =>
      prepares(row)
        ? { ...preparing, scope: scopeOf(row), steps: stepsOn('freeze what is shared', prepare) }
        : moving(row),
    [MODULE]: moving,
    [CLEAN_UP]: (row) => ({
      scope: scopeOf(row),
      vouchesForAll: true,
      title: 'Delete the copies for Micronaut 3',
      description: 'Every module is on Micronaut 4, and none uses them.',
      steps: [
        step('delete the frozen copies', async (repo) => removeCopies(repo, (await layoutOf(repo, options)).poms)),
      ],
      gates: NOTHING_RUNS,
      repair: false,
    }),
  };
}

function gatesOf({ services, requests }: Brief): Gates {
  return services.length > 0 ? { boot: services, behaviour: requests.length > 0 && { requests } } : {};
}
