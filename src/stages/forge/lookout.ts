import type { ForgeView } from '../../forges/forge.ts';
import type { Hosts } from '../../forges/hosts.ts';
import { inspect } from '../../forges/local/inspect.ts';
import { branchOf, type Row } from '../../model/row.ts';

/** `justPushed` says that Drover made this view itself, a moment ago, so CI has nothing to show yet. */
export type View = ForgeView & { justPushed?: boolean };

const MAX_AGE_MS = 3000;

/** What a row's repository shows. The stages of one pass share a look at a forge, which counts every request. */
export class Lookout {
  readonly #hosts: Pick<Hosts, 'of'>;
  readonly #pollMs: number;
  readonly #views = new Map<number, { view: View; at: number }>();

  constructor(hosts: Pick<Hosts, 'of'>, pollMs: number) {
    this.#hosts = hosts;
    this.#pollMs = pollMs;
  }

  async look(row: Row, signal: AbortSignal): Promise<View> {
    const known = this.#views.get(row.id);
    // Nothing of this row is on the forge yet, and its push fails if somebody has made the branch since.
    const unpushed = row.status === 'verified' && !row.pr && !known?.view.head;
    const maxAgeMs = unpushed ? this.#pollMs : Math.min(MAX_AGE_MS, this.#pollMs / 2);
    const isRecent = known && performance.now() - known.at < maxAgeMs;
    return isRecent && agreesWith(row, known.view) ? known.view : this.lookAfresh(row, signal);
  }

  /** For whatever cannot be taken back. */
  async lookAfresh(row: Row, signal: AbortSignal): Promise<View> {
    const hosted = this.#hosts.of(row.target);
    if (!hosted) return inspect(row.target, branchOf(row), signal);
    this.forget(row);
    const view = await hosted.forge.inspect(hosted.repository, branchOf(row), row.pr?.number);
    this.remember(row, view);
    return view;
  }

  remember({ id }: Row, view: View): void {
    this.#views.set(id, { view, at: performance.now() });
  }

  forget({ id }: Row): void {
    this.#views.delete(id);
  }
}

/** Where they differ, the row may be the newer, as another process can have pushed or opened since the look. */
function agreesWith({ base, head, pr }: Row, view: View): boolean {
  const samePull =
    !pr?.number || (view.pull?.number === pr.number && (view.pull.state === 'closed') === Boolean(pr.closed));
  return samePull && (!head || view.head === head) && (!base || view.base?.commit === base.commit);
}
