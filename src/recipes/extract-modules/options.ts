import { resolve } from 'node:path';
import { checked, type Probe, probeSchema, z } from 'drover/toolkit';

export interface PackageOptions {
  name: string;
  /** Its folder. `packages/` and the last part of its name by default, and the root in another repository. */
  dir?: string;
  /** Globs, from `source`, of the files that it takes. All by default. A file goes to the first package that matches. */
  files?: readonly string[];
  /** The path or URL of the repository that holds it, if that is another. Its CI must publish each new version. */
  repository?: string;
}

export interface ReleaseOptions {
  /** Percentages. `[10, 50, 100]` by default. */
  steps?: readonly number[];
  /** How long each step but the last must be healthy. 60 by default. */
  stepMinutes?: number;
  /** How long the last must be, before the clean-up. A week by default. */
  soakMinutes?: number;
  probes?: readonly Probe[];
  everySeconds?: number;
  /** How many readings of one probe in a row make an anomaly. 2 by default. */
  failures?: number;
  /** Sets a flag in your own flag service, in place of the file in the repository. It must be safe to repeat. */
  setFlag?(flag: string, percent: number): unknown;
}

export interface ExtractModulesOptions {
  /** The monolith's folder. By default the first of `src`, `lib` and the root that exists. */
  source?: string;
  /** Globs, from `source`, of files that stay. */
  exclude?: readonly string[];
  packages?: readonly PackageOptions[];
  aliases?: Readonly<Record<string, string>>;
  externals?: readonly string[];
  maxGroup?: number;
  /** Rows that change the repository at one time. 2 by default. */
  parallel?: number;
  /** Files between their extraction and their clean-up. 150 by default. */
  inFlight?: number;
  /** Free files of one owner share a row and a flag, up to this many. 1 by default. */
  batch?: number;
  release?: ReleaseOptions;
  /** With an agent, `false` leaves JavaScript as it is. */
  convert?: boolean;
  /** With an agent, `false` writes no tests. */
  writeTests?: boolean;
  /** Shell commands, to which the files' paths are added. All but `format` are found where they are not given. */
  commands?: { format?: string; lint?: string; types?: string; test?: string };
  seed?: number;
}

type Defaulted<Options, Names extends keyof Options> = Options & Required<Pick<Options, Names>>;

export type Release = Defaulted<ReleaseOptions, Exclude<keyof ReleaseOptions, 'setFlag'>>;
export type Settings = Defaulted<ExtractModulesOptions, 'parallel' | 'inFlight' | 'batch' | 'seed' | 'commands'> & {
  release: Release;
};

const text = z.string().trim().min(1);
const minutes = z.number().min(0).max(525_600).optional();
const folder = text.refine(
  (path) => !/^\/|^[a-z]:|\\|(^|\/)\.\.(\/|$)/i.test(path),
  'Expected a folder inside the repository, with / between its parts',
);

const schema = z.strictObject({
  source: folder.optional(),
  exclude: z.array(text).optional(),
  packages: z
    .array(
      z.strictObject({
        name: z
          .string()
          .regex(/^(@[a-z0-9][\w.-]*\/)?[a-z0-9][\w.-]*$/, 'Expected a package name, such as @acme/core')
          .max(80),
        dir: folder.optional(),
        files: z.array(text).min(1).optional(),
        repository: text.optional(),
      }),
    )
    .min(1)
    .optional(),
  aliases: z.record(text, text).optional(),
  externals: z.array(text).optional(),
  maxGroup: z.int().min(1).max(50).optional(),
  parallel: z.int().min(1).max(50).optional(),
  inFlight: z.int().min(1).optional(),
  batch: z.int().min(1).max(25).optional(),
  release: z
    .strictObject({
      steps: z
        .array(z.int().min(1).max(100))
        .refine(
          (steps) => steps.at(-1) === 100 && steps.every((step, at) => step > (steps[at - 1] ?? 0)),
          'Expected rising percentages that end with 100',
        )
        .optional(),
      stepMinutes: minutes,
      soakMinutes: minutes,
      probes: z.array(probeSchema).max(20).optional(),
      everySeconds: z.number().min(0.1).max(600).optional(),
      failures: z.int().min(1).optional(),
      setFlag: z.custom((value) => typeof value === 'function', 'Expected a function').optional(),
    })
    .optional(),
  convert: z.boolean().optional(),
  writeTests: z.boolean().optional(),
  commands: z.partialRecord(z.enum(['format', 'lint', 'types', 'test']), text).optional(),
  seed: z.int().optional(),
});

export function settingsOf(options: ExtractModulesOptions): Settings {
  checked('The options of extractModules', schema, options);
  const { parallel = 2, inFlight = 150, batch = 1, seed = 1, commands = {}, release = {} } = options;
  const { steps = [10, 50, 100], stepMinutes = 60, soakMinutes = 7 * 24 * 60 } = release;
  const { probes = [], everySeconds = 60, failures = 2, setFlag } = release;
  const packages = options.packages?.map(({ repository, ...rest }) => ({
    ...rest,
    repository: repository && (repository.includes(':') ? repository : resolve(repository)),
  }));
  return {
    ...{ ...options, parallel, inFlight, batch, seed, commands, packages },
    release: { steps, stepMinutes, soakMinutes, probes, everySeconds, failures, setFlag },
  };
}
