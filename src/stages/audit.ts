import { repoFiles } from '../migration/repo-files.ts';
import type { Finding } from '../model/finding.ts';
import type { ModelWork } from '../model/model-work.ts';
import { cellsOf, type Row } from '../model/row.ts';
import type { StageContext } from '../model/stage.ts';
import { whyNotSlight } from '../verify/slight-edit.ts';
import { LOCKFILE } from '../verify/tamper/file-kind.ts';
import { pathsBetween } from '../workspace/file-edits.ts';
import type { Services } from './services.ts';
import { verifierFor } from './verifier-for.ts';
import type { JudgedDraft } from './workbench.ts';

type Context = Pick<StageContext, 'board' | 'signal'>;
type PutBack = Pick<ModelWork, 'before' | 'judges'>;

/** Each costs a run of the gates. */
const MAX_TRIED_WITHOUT = 3;

/** What only running the gates can show of the models' part in a green change. */
export async function audit(services: Services, row: Row, context: Context, state: JudgedDraft): Promise<Finding[]> {
  const { draft, evidence } = state;
  const { base, baseline } = cellsOf(row, 'base', 'baseline');
  const { signal } = context;
  const mirror = services.workspace.mirror(row.target, signal);

  async function regressesWith(putBack: readonly PutBack[]): Promise<boolean> {
    const request = { mirror, signal, commit: draft.head, branch: base.branch };
    const tree = await services.workspace.withCheckout(request, async (checkout) => {
      // The earliest version of a file has the last word.
      for (const { before, judges } of putBack.toReversed()) {
        await checkout.stageFrom(
          before,
          judges.map(({ path }) => path),
        );
        for (const { path, text } of judges) if (text !== undefined) await repoFiles(checkout, row).write(path, text);
        await checkout.stage(judges.flatMap(({ path, text }) => (text === undefined ? [] : path)));
      }
      return checkout.stagedTree();
    });
    const commit = await mirror.commit(tree, [draft.base], 'The change without some of its edits');
    const wanted = { range: evidence.toolchain.node };
    return (await verifierFor(services, row, context).compare(baseline, commit, wanted)).regressed;
  }

  const findings: Finding[] = [];
  const person = { risk: 4, needsPerson: true } as const;
  if (draft.models.some(({ judges }) => judges.length > 0)) {
    const fails = await regressesWith(draft.models);
    const message = `With the tests and settings as they were before a model changed them, the gates ${fails ? 'regress' : 'pass'}.`;
    findings.push(
      fails ? { code: 'original-tests-fail', message, ...person } : { code: 'original-tests-pass', message },
    );
  }
  for (const { before, unaccounted } of draft.models) {
    const locks =
      unaccounted.length > 0
        ? (await pathsBetween(mirror, before, draft.head)).filter((path) => LOCKFILE.test(path))
        : [];
    for (const [index, file] of unaccounted.entries()) {
      const judges = [file, ...(file.endsWith('package.json') ? locks : [])].map((path) => ({ path }));
      const tried = index < MAX_TRIED_WITHOUT;
      if (tried && (await regressesWith([{ before, judges }]))) continue;
      const more = tried ? 'and the gates pass without that edit' : 'as it did several others';
      const message = `A model changed this file, which the failure does not name, ${more}.`;
      findings.push({ code: 'out-of-scope', file, message, ...person });
    }
  }
  if (draft.models.length === 0) return findings;
  const unjudged = draft.models.some(({ judged }) => !judged) ? 'no judge has passed it' : undefined;
  const lack = (await whyNotSlight(mirror, draft.models, evidence)) ?? unjudged;
  const message = lack
    ? `A model wrote part of the change, and ${lack}.`
    : "The model's part is small, unchanged tests execute it, and a judge has passed it.";
  return [...findings, { code: 'model-written', message, risk: lack ? 3 : 2 }];
}

/** A red change cannot be audited, and a person may yet make it green with the models' edits in it. */
export function unaudited(models: readonly ModelWork[]): Finding[] {
  const message = 'A model changed this file while the gates still failed, so nothing shows that the edit is needed.';
  return models
    .flatMap(({ unaccounted, judges }) => [...unaccounted, ...judges.map(({ path }) => path)])
    .map((file) => ({ code: 'out-of-scope', file, message, risk: 4, needsPerson: true }));
}
