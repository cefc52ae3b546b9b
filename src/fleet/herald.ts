import { setTimeout as sleep } from 'node:timers/promises';
import type { Board } from '../board/board.ts';
import type { Chat, News, Recipient } from '../integrations/chat/index.ts';
import { messageOf } from '../model/errors.ts';
import { OUTLOOKS, outlooksIn } from '../model/plan.ts';
import { ANOMALY, type Anomaly } from '../stages/after/watch.ts';
import { pauseOf } from '../stages/rollout/breaker.ts';
import type { Services } from '../stages/services.ts';
import { newsOf, newsOfPause, newsOfPlan } from './news.ts';

interface HeraldOptions extends Pick<Services, 'migration' | 'census'> {
  board: Board;
  chat: Chat;
  warn(text: string): void;
}

/** The ids of the news that each recipient has had. */
type Told = Record<string, string[]>;

const TOLD = 'drover:told';
const DEFAULT_DIGEST_MINUTES = 2;
const LOOK_MS = 1000;
const URGENT: readonly News['kind'][] = ['paused', 'anomaly', 'reverted'];
/** How long a run that has ended waits for a chat that throttles. */
const LAST_WAIT_MS = 30_000;

/** Tells people what has become of the rows: gathered into digests, and never twice. */
export class Herald {
  readonly #options: HeraldOptions;
  /** Since when news has been waiting for each recipient, and before when it must not be tried again. */
  readonly #since = new Map<string, number>();
  readonly #notBefore = new Map<string, number>();
  /** Those that refuse news until a person acts. */
  readonly #unreachable = new Set<string>();

  constructor(options: HeraldOptions) {
    this.#options = options;
  }

  /** Tells news while `work` runs, and the rest when it has ended. */
  async during(work: Promise<void>, signal: AbortSignal): Promise<void> {
    const ended = new AbortController();
    const telling = (async (): Promise<void> => {
      while (await sleep(LOOK_MS, true, { signal: ended.signal }).catch(() => false)) await this.#tell(false);
    })();
    await work.finally(() => ended.abort()).finally(() => telling);
    for (const deadline = Date.now() + LAST_WAIT_MS; ; ) {
      const { size } = this.#unreachable;
      await this.#tell(true);
      if (this.#unreachable.size > size) continue;
      const next = Math.min(...[...this.#since.keys()].map((id) => this.#notBefore.get(id) ?? Infinity));
      if (signal.aborted || next > deadline || Date.now() > deadline) return;
      await sleep(Math.max(next - Date.now(), 100), undefined, { signal }).catch(() => {});
    }
  }

  async #tell(last: boolean): Promise<void> {
    const { board, migration, warn } = this.#options;
    const holdMs = (migration.notify?.digestMinutes ?? DEFAULT_DIGEST_MINUTES) * 60_000;
    const isDue = ([{ id }, batch]: [Recipient, News[]]): boolean => {
      const since = this.#since.get(id) ?? Date.now();
      this.#since.set(id, since);
      const ripe = last || Date.now() - since >= holdMs || batch.some(({ kind }) => URGENT.includes(kind));
      return ripe && Date.now() >= (this.#notBefore.get(id) ?? 0);
    };
    try {
      if ((await this.#untold(last)).filter(isDue).length === 0) return;
      // Another run may have told it meanwhile.
      await board.withLease(`news:${migration.name}`, async () => {
        for (const [recipient, batch] of (await this.#untold(last)).filter(isDue)) await this.#send(recipient, batch);
      });
    } catch (error) {
      warn(`News could not be told: ${messageOf(error)}`);
    }
  }

  async #untold(last: boolean): Promise<[Recipient, News[]][]> {
    const { board, migration, census, chat } = this.#options;
    const records = board.records(migration.name);
    const paused = await pauseOf(this.#options, records);
    const all = paused ? [newsOfPause(migration.name, paused)] : [];
    all.push(...outlooksIn(await records.record(OUTLOOKS)).flatMap((outlook) => newsOfPlan(migration.name, outlook)));
    for (const row of await census.rows()) {
      const anomaly = row.health === 'anomaly' ? await board.notebook(row.id).read<Anomaly>(ANOMALY) : undefined;
      const news = newsOf(anomaly ? (await board.row(row.id)).row : row, anomaly?.findings);
      // Owners may be found just after a row stops, and it is they who must hear of it.
      if (last || news.length === 0 || row.owners !== undefined || !(await board.hasWork(row.id))) all.push(...news);
    }
    const told = new Map(Object.entries(await this.#told()).map(([id, ids]) => [id, new Set(ids)]));
    const batches = new Map<Recipient, News[]>();
    for (const news of all) {
      const recipients = chat.recipientsOf(news, this.#unreachable).filter(({ id }) => !told.get(id)?.has(news.id));
      for (const recipient of recipients) batches.set(recipient, [...(batches.get(recipient) ?? []), news]);
    }
    for (const id of this.#since.keys())
      if (![...batches.keys()].some((each) => each.id === id)) this.#since.delete(id);
    return [...batches];
  }

  /** Marked first: a crash in between loses one message, and never repeats one. */
  async #send(recipient: Recipient, batch: readonly News[]): Promise<void> {
    const { board, migration, warn } = this.#options;
    const { id } = recipient;
    const told = await this.#told();
    await board.setRecord(migration.name, TOLD, {
      ...told,
      [id]: [...(told[id] ?? []), ...batch.map((news) => news.id)],
    });
    const delivery = await recipient.send(batch);
    if (delivery.type !== 'sent') warn(`News for ${id}: ${delivery.message}`);
    if (delivery.type !== 'refused') return void this.#since.delete(id);
    await board.setRecord(migration.name, TOLD, told);
    this.#notBefore.set(id, delivery.retryAt?.getTime() ?? Infinity);
    if (!delivery.retryAt) this.#unreachable.add(id);
  }

  async #told(): Promise<Told> {
    return ((await this.#options.board.record(this.#options.migration.name, TOLD)) ?? {}) as Told;
  }
}
