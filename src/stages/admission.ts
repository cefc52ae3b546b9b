import { DroverError } from '../model/errors.ts';
import { awaiting } from '../model/outcome.ts';
import type { Stage } from '../model/stage.ts';

interface Admission {
  /** The targets for which the run has chosen its sandbox and found its forges. */
  admitted: Iterable<string>;
  /** Does the same for one more, or throws the reason why this run cannot work on it. */
  admit(target: string): Promise<void>;
  pollMs: number;
  warn(text: string): void;
  /** Another process may be able to work on it, so the row must not wait. */
  declines?: boolean;
}

/** Another process can add a row while a run lasts. No stage sees it before it has passed the checks of the set-up. */
export function admitting(stages: readonly Stage[], { admitted, admit, pollMs, warn, declines }: Admission): Stage[] {
  const refusals = new Map<string, Promise<string | undefined>>();
  for (const target of admitted) refusals.set(target, Promise.resolve(undefined));

  async function check(target: string): Promise<string | undefined> {
    try {
      await admit(target);
      return undefined;
    } catch (error) {
      if (!(error instanceof DroverError)) {
        refusals.delete(target);
        throw error;
      }
      const why = `This run leaves ${target} alone. ${error.message} ${error.next ?? ''}`.trim();
      warn(why);
      return why;
    }
  }

  return stages.map((stage) => ({
    ...stage,
    async run(row, context) {
      if (!refusals.has(row.target)) refusals.set(row.target, check(row.target));
      const refusal = await refusals.get(row.target);
      if (refusal && declines) throw new DroverError('not-admitted', refusal);
      return refusal ? awaiting('world', pollMs, refusal) : stage.run(row, context);
    },
  }));
}
