import { type Gates, type Service, type ServiceRequest, z } from 'drover/toolkit';

/** A module that has a row, with what Drover found to run. */
export interface MicronautModule {
  /** `.` where the repository moves as one. */
  dir: string;
  services: Service[];
  requests: ServiceRequest[];
}

export interface Micronaut4Options {
  /** The version of Micronaut's platform. */
  to?: string;
  /** One row for the whole repository. */
  together?: boolean;
  /** How many modules of one repository are under way at a time. Each merge has all of them built again. */
  atOnce?: number;
  /** The modules, for a build that Drover cannot read. */
  modules?: readonly { dir: string; uses?: readonly string[] }[];
  /** A module's gates, in place of those that were found. */
  gates?(module: MicronautModule): Omit<Gates, 'deploy'> & { deploy?: false };
  bazel?: { buildozer: readonly string[] | ((module: MicronautModule) => readonly string[]) };
}

const callable = z.custom((value) => typeof value === 'function', 'Expected a function');
const folder = z
  .string()
  .regex(/^(\.|(?!\.\.?(\/|$))[^/]+(\/(?!\.\.?(\/|$))[^/]+)*)$/, 'Expected a folder such as services/orders');

export const optionsSchema = z
  .strictObject({
    to: z
      .string()
      .regex(/^4\.\d+\.\d+$/, 'Expected a version of Micronaut 4, such as 4.10.8')
      .optional(),
    together: z.boolean().optional(),
    atOnce: z.int().min(1).optional(),
    modules: z
      .array(z.strictObject({ dir: folder, uses: z.array(folder).optional() }))
      .min(1)
      .refine(
        (all) => all.every(({ uses = [] }) => uses.every((dir) => all.some((other) => other.dir === dir))),
        '`uses` names only listed modules',
      )
      .optional(),
    gates: callable.optional(),
    bazel: z.strictObject({ buildozer: z.union([z.array(z.string().min(1)), callable]) }).optional(),
  })
  .refine(({ bazel, gates }) => !bazel || gates, { message: 'A Bazel build needs its own gates', path: ['gates'] });
