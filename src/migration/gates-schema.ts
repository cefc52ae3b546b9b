import { z } from 'zod';
import { COMMAND_KINDS } from '../model/evidence.ts';
import { type Gates, isService } from './gates.ts';
import { text } from './options.ts';

const MAX_SERVICES = 50;
export const MAX_REQUESTS = 200;

const network = z.boolean().optional();
const path = z
  .string()
  .regex(/^\/[!-~]*$/, 'Expected a path that starts with /, with spaces and other letters percent-encoded');
const ignore = z
  .array(z.string().regex(/^(status$|(\d{3}:)?(headers|body)(\.|$))/, 'Expected status, headers.<name> or body.<path>'))
  .optional();

const requestSchema = z.strictObject({
  ...{ service: text.optional(), path, ignore, body: z.json().optional() },
  method: z
    .string()
    .regex(/^[A-Z]+$/, 'Expected a method in capitals')
    .optional(),
  headers: z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), z.string().regex(/^[\t -~]*$/)).optional(),
});

/** A union that fails says only that the input is invalid. */
const byShape = (choose: (value: unknown) => z.ZodType): z.ZodType =>
  z
    .unknown()
    .superRefine((value, context) => {
      for (const { message, path } of choose(value).safeParse(value).error?.issues ?? [])
        context.addIssue({ code: 'custom', message, path, continue: false });
    })
    .optional();

const unlessFalse = (schema: z.ZodType): z.ZodType => byShape((value) => (value === false ? z.boolean() : schema));

function fieldsWith(env: z.ZodType): Record<string, z.ZodType> {
  const given = z.union([text, z.literal(false), z.strictObject({ command: text.optional(), network, env })]);
  const service = z.strictObject({
    ...{ name: text.optional(), command: text, health: path.optional(), network, env },
    prepare: z.union([text, z.strictObject({ command: text, network })]).optional(),
    seconds: z.number().min(1).max(3600).optional(),
  });
  const services = z
    .array(service)
    .min(1)
    .max(MAX_SERVICES)
    .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'Each service needs a name of its own');
  const behaviour = z.strictObject({ requests: z.array(requestSchema).min(1).max(MAX_REQUESTS).optional(), ignore });
  return {
    ...Object.fromEntries(COMMAND_KINDS.map((kind) => [kind, given.optional()])),
    boot: byShape((value) => (Array.isArray(value) ? services : isService(value) ? service : given)),
    behaviour: unlessFalse(behaviour),
  };
}

const env = z.array(z.string().regex(/^[A-Za-z_]\w*$/)).optional();
const deploy = z.strictObject({ up: text, test: text, down: text, lease: text.max(100).optional(), network, env });

/** A request that no service gets would be a check that cannot fail. */
function reachesServices(gates: object): boolean {
  const { boot, behaviour } = gates as Gates;
  const names = [boot].flat().map((each) => (typeof each === 'object' && 'name' in each ? each.name : undefined));
  return (
    !behaviour ||
    (boot !== false && (behaviour.requests ?? []).every(({ service }) => !service || names.includes(service)))
  );
}
const UNREACHED = { message: 'Each request needs a service in `boot`', path: ['behaviour'] };

const KNOWN: z.core.$ZodObjectParams = {
  error: (issue) =>
    issue.code === 'unrecognized_keys'
      ? `There is no gate "${issue.keys[0]}". They are ${COMMAND_KINDS.join(', ')}, behaviour and deploy. Put a check of your own in \`checkpoint\``
      : undefined,
};

export const gatesSchema = z
  .strictObject({ ...fieldsWith(env), deploy: unlessFalse(deploy) }, KNOWN)
  .refine(reachesServices, UNREACHED);

/** Variables and the environment are the migration's to give, as secrets are masked before any row is known. */
export const kindGatesSchema = z
  .strictObject({
    ...fieldsWith(z.undefined("Grant variables in the migration's own gates").optional()),
    deploy: z.literal(false, "Give the deploy gate in the migration's own gates").optional(),
  })
  .refine(reachesServices, UNREACHED);
