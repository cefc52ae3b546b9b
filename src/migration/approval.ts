import { z } from 'zod';
import { callable, checked } from './options.ts';
import { contextOf } from './step-context.ts';
import type { Repo, Step } from './steps.ts';

interface ApprovalOptions {
  /** What the person approves. By default, the answers so far. */
  plan?(repo: Repo): unknown;
  /** `false` lets the row go on. `true` or a reason makes it wait. By default every row waits. */
  when?(repo: Repo): boolean | string | Promise<boolean | string>;
}

const SHOWN_DIFF_LENGTH = 8000;
const schema = z.strictObject({ plan: callable.optional(), when: callable.optional() });

/** Parks the row until a person approves this plan. Another plan, or another base, asks again. */
export function approval(name: string, options: ApprovalOptions = {}): Step {
  checked(`approval('${name}')`, schema, options);
  return {
    name,
    async run(repo) {
      const { supervisor, answers, before } = contextOf(repo);
      // A rule would read a field that is missing as a simple case.
      const partial = [...answers.values()].some(({ lacks }) => lacks.length > 0);
      const why = partial ? 'An answer is partial.' : await (options.when?.(repo) ?? true);
      if (why === false) return;
      const analyses = Object.fromEntries([...answers].map(([step, { value }]) => [step, value]));
      const plan = options.plan ? await options.plan(repo) : answers.size > 0 ? analyses : undefined;
      const diff = await supervisor.diff(repo.row.base?.commit ?? before, before);
      const shown = diff.length > SHOWN_DIFF_LENGTH ? `${diff.slice(0, SHOWN_DIFF_LENGTH)}\n…` : diff;
      const lines = [
        `"${name}" waits for approval.${typeof why === 'string' ? ` ${why}` : ''}`,
        typeof plan === 'string' ? plan : JSON.stringify(plan, null, 2),
        diff && `The steps so far:\n${shown}`,
      ];
      supervisor.approval({
        code: 'approval',
        message: lines.filter(Boolean).join('\n'),
        about: ['approval', name, plan, analyses, before],
        next: 'Read it: drover show {row}. Then: drover approve {row}, and run the migration again',
      });
    },
  };
}
