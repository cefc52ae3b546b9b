import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startGitea, type TestGitea } from '../../tests/support/forges/gitea.ts';
import { serve } from '../../tests/support/registry.ts';
import { soon } from './contract/stage.ts';
import { isSignedByForge, repositoryIn } from './webhooks.ts';

let server: TestGitea;
beforeAll(async () => {
  server = await startGitea();
});
afterAll(() => server?.stop());

test.each(['json', 'form'] as const)(
  "a real Gitea's deliveries as %s pass, and name the repository",
  async (format) => {
    const deliveries: { body: Uint8Array; headers: Headers }[] = [];
    const receiver = await serve(async (request, response) => {
      deliveries.push({ body: await buffer(request), headers: new Headers(request.headers as Record<string, string>) });
      response.end();
    });
    onTestFinished(receiver.close);
    const repo = await (await server.organisation()).repo('api', { 'a.txt': 'a' });
    await repo.webhook?.(receiver.url, 'sésame', format);

    const head = await repo.commit({ 'a.txt': 'b' }, { branch: 'change', message: 'Größe + 100% & more' });
    await repo.status(head, 'test', 'passed');
    await repo.review(await repo.openPull('change'), 'approve');
    await soon(async () => {
      const events = deliveries.map(({ headers }) => headers.get('x-gitea-event'));
      expect(events).toEqual(expect.arrayContaining(['push', 'status', 'pull_request', 'pull_request_approved']));
    });

    for (const { body, headers } of deliveries) {
      expect(headers.get('content-type')).toContain(format);
      expect(isSignedByForge('gitea', body, headers, 'sésame')).toBe(true);
      expect(isSignedByForge('gitea', body, headers, 'another')).toBe(false);
      expect(repositoryIn('gitea', body, headers)).toBe(repo.path);
    }
  },
);
