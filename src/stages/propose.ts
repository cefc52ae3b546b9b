import type { NoteName } from '../board/notebook.ts';
import type { ForgeView } from '../forges/forge.ts';
import type { Hosted } from '../forges/hosts.ts';
import type { Proposal } from '../forges/local/proposal.ts';
import { DroverError } from '../model/errors.ts';
import { done } from '../model/outcome.ts';
import type { PullRequestCell } from '../model/pull-request.ts';
import { adoptedBy, cellsOf, type Row } from '../model/row.ts';
import { defineStage, type Stage } from '../model/stage.ts';
import { push } from '../workspace/push.ts';
import { fateOf, PUSHED } from './forge/fate.ts';
import { NO_FORCE } from './make-change.ts';
import { proposalOf } from './proposal-of.ts';
import { describeChange, noteBody, withSection } from './report/body.ts';
import { ticketTitle } from './report/ticket.ts';
import { waitToOpen } from './rollout/turns.ts';
import type { Services } from './services.ts';
import { servicesFor } from './services-for.ts';

/** What the forge would not do for the pull request, such as asking a reviewer that it does not know. */
export const FORGE_NOTES: NoteName = 'fact:forge-notes';

const KEPT_HEADS = 5;

export function proposeStage(all: Services): Stage {
  return defineStage({
    name: 'propose',
    picks: { status: 'verified' },
    writes: ['status', 'branch', 'pr', 'head'],
    publishes: true,
    async run(row, context) {
      const services = servicesFor(all, row);
      const { hosts, lookout } = services;
      const wait = await waitToOpen(services, row, context);
      if (wait) return wait;
      const hosted = hosts.of(row.target);
      const view =
        hosted && (await (row.pr ? lookout.lookAfresh(row, context.signal) : lookout.look(row, context.signal)));
      const fate = view && (await fateOf(services, row, view, context.signal));
      if (fate) return done(fate);

      const proposal = await proposalOf(services, row, context);
      const { branch, head, base } = proposal;
      // Saved first, so that `withdraw` finds a pull request whose number a crash has lost.
      if (hosted && !row.branch) await context.save({ branch });
      lookout.forget(row);
      if (!(await pushed(services, row, proposal))) return done({ status: 'queued' });
      const opened = hosted && view ? await ensurePull(services, hosted, row, proposal, view) : undefined;
      const pr = { address: `${row.target}#${branch}`, ...opened, published: head, base: base.commit };
      return done({ status: 'open', branch, head, pr });
    },
  });
}

/** `false` when the change must be made again: with somebody's new commits, with a signature, or so that it needs no force. */
async function pushed(
  { board, hosts, migration }: Services,
  row: Row,
  { mirror, branch, head }: Proposal,
): Promise<boolean> {
  const { replaces } = cellsOf(row, 'change').change;
  if (migration.pullRequest?.sign && head !== replaces && !(await mirror.isSigned(head))) return false;
  const notebook = board.notebook(row.id);
  if (hosts.of(row.target)) {
    await notebook.write(PUSHED, [head, ...((await notebook.read<string[]>(PUSHED)) ?? [])].slice(0, KEPT_HEADS));
  }
  try {
    return await push(mirror, branch, head, replaces);
  } catch (error) {
    const refused = error instanceof DroverError && error.code === 'push-refused';
    if (!refused || !replaces || (await notebook.read(NO_FORCE))) throw error;
    await mirror.fetch(replaces);
    if (await mirror.contains(head, replaces)) throw error;
    await notebook.write(NO_FORCE, true);
    return false;
  }
}

async function ensurePull(
  services: Services,
  { forge, repository }: Hosted,
  row: Row,
  { branch, base, head }: Proposal,
  view: ForgeView,
): Promise<Partial<PullRequestCell> | undefined> {
  if (adoptedBy(row)) return row.pr;
  const { migration, lookout, board } = services;
  const { draft = false, labels = [], reviewers = [] } = migration.pullRequest ?? {};
  const open = view.pull?.state === 'open' ? view.pull : undefined;
  const section = await describeChange(services, row);
  const title = ticketTitle(services, row) ?? migration.title ?? migration.name;
  // Asking again would put back what people have taken off, and notify them anew.
  const known = open !== undefined && open.number === row.pr?.number;
  const { notes, ...pull } = known
    ? { ...open, notes: undefined }
    : await forge.ensurePullRequest(repository, {
        ...{ branch, base: base.branch, title, draft: draft !== false },
        ...{ labels, reviewers, newBranch: view.head === undefined, body: withSection(open?.body ?? '', section) },
      });
  if (notes) await noteBody(services, row, pull.number, section);
  if (notes) await board.notebook(row.id).write(FORGE_NOTES, notes);
  lookout.remember(row, { base: view.base, head, pull: { ...pull, head }, justPushed: !known || view.head !== head });
  return { address: pull.url, number: pull.number, readied: known ? row.pr?.readied : undefined };
}
