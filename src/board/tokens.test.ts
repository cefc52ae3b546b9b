import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { boardsOn, ENGINES } from './fixture.ts';

const ADA = { name: 'ada', role: 'viewer' as const, owners: ['@acme/payments'] };

describe.each(ENGINES)('tokens on %s', (engine) => {
  const newBench = boardsOn(engine);

  test('a token is found by its secret, which the board does not hold, until it is revoked', async () => {
    const { db, board } = await newBench();
    const secret = await board.tokens.create(ADA);
    const stored = await db.selectFrom('tokens').selectAll().executeTakeFirstOrThrow();
    expect(JSON.stringify(stored)).not.toContain(secret.slice(-20));
    expect([await board.tokens.find(secret), await board.tokens.find(stored.hash)]).toMatchObject([ADA, undefined]);
    await expect(board.tokens.create(ADA)).rejects.toMatchObject({ code: 'refused' });
    await board.tokens.revoke('ada');
    expect(await board.tokens.find(secret)).toBeUndefined();
    await expect(board.tokens.revoke('ada')).rejects.toMatchObject({ code: 'unknown-token' });
  });

  test('a token with days, and a sign-in link, expire', async () => {
    const { board } = await newBench();
    const secrets = [await board.tokens.create(ADA, 1), await board.tokens.createLink('bo')];
    const valid = async () => (await Promise.all(secrets.map((secret) => board.tokens.find(secret)))).map(Boolean);
    onTestFinished(() => void vi.useRealTimers());
    const after = (days) => vi.setSystemTime(Date.now() + days * 24 * 3600_000);
    expect(await valid()).toEqual([true, true]);
    after(2);
    expect(await valid()).toEqual([false, true]);
    after(6);
    expect(await valid()).toEqual([false, false]);
  });
});
