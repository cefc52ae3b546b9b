import pg from 'pg';
import { onTestFinished, vi } from 'vitest';

/** The next such statement takes effect, and then its connection seems to end. Tells whether that has happened. */
export function loseAnswerTo(statement: string, meanwhile?: () => Promise<unknown>): () => boolean {
  const query = pg.Client.prototype.query as (...args: unknown[]) => Promise<unknown>;
  let isLost = false;
  async function losing(this: pg.Client, text: string, values: unknown[]): Promise<unknown> {
    const answer = await query.call(this, text, values);
    if (isLost || !text.startsWith(statement)) return answer;
    isLost = true;
    await meanwhile?.();
    throw new Error('Connection terminated unexpectedly');
  }
  const spy = vi.spyOn(pg.Client.prototype, 'query').mockImplementation(losing as never);
  onTestFinished(() => spy.mockRestore());
  return () => isLost;
}
