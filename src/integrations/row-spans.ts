import type { Row, Status } from '../model/row.ts';
import { type Span, type Tracer, UNTRACED } from './tracing.ts';

const MOVING: readonly Status[] = ['queued', 'baselined', 'verified', 'open', 'green'];

/** One trace for each stretch in which a row moves, with a span for each stage. */
export class RowSpans {
  readonly #tracer: Tracer;
  readonly #open = new Map<number, { row: Span; stage: Span }>();

  constructor(tracer: Tracer) {
    this.#tracer = tracer;
  }

  /** The span of the stage that holds the row now. */
  stageOf({ id }: Row): Span {
    return this.#open.get(id)?.stage ?? UNTRACED;
  }

  started({ id, migration, target, status }: Row, stage: string): void {
    // Polling a row that waits for a person is no news.
    if (!MOVING.includes(status)) return;
    const about = { 'drover.row': id, 'drover.migration': migration, 'drover.target': target, 'session.id': migration };
    const row = this.#open.get(id)?.row ?? this.#tracer.start(`row ${id}`, about);
    this.#open.set(id, { row, stage: row.child(`stage ${stage}`, { 'drover.stage': stage }) });
  }

  finished({ id, status, reason }: Row): void {
    const spans = this.#open.get(id);
    const result = { 'drover.status': status, 'drover.reason': reason?.code };
    const error = status === 'stuck' ? reason?.message : undefined;
    spans?.stage.end(result, error);
    if (MOVING.includes(status)) return;
    spans?.row.end(result, error);
    this.#open.delete(id);
  }

  close(): Promise<void> {
    for (const { row } of this.#open.values()) row.end();
    return this.#tracer.close();
  }
}
