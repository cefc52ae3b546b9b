import { createRoute } from '@hono/zod-openapi';
import { nudgeIntakes } from '../../fleet/linear/nudge.ts';
import { FORGE_KINDS } from '../../forges/forge.ts';
import { isSignedByForge, repositoryIn } from '../../forges/webhooks.ts';
import { isSignedByLinear } from '../../integrations/linear/webhook.ts';
import { DroverError, messageOf } from '../../model/errors.ts';
import type { App, Desk } from '../context.ts';
import { REFUSED } from './describe.ts';

const SENDERS = [...FORGE_KINDS, 'linear'] as const;
export const WEBHOOK_PATHS = SENDERS.map((sender) => `/webhooks/${sender}`);

/** A row's last look at its forge is reused for this long, and deliveries come in bursts. */
const GATHER_MS = 3000;

/** A delivery only says when to look. What is true is always read from the service itself. */
export function addWebhookRoutes(app: App, desk: Desk): void {
  const wake = repositoryWaker(desk);
  for (const sender of SENDERS) {
    const variable = `${sender.toUpperCase()}_WEBHOOK_SECRET`;
    app.openapi(
      createRoute({
        method: 'post',
        path: `/webhooks/${sender}`,
        operationId: `${sender}Webhook`,
        summary: `A delivery that is signed with ${variable}`,
        security: [],
        responses: { 200: { description: 'Drover will look.' }, ...REFUSED },
      }),
      async (c) => {
        const secret = desk.env[variable]?.trim();
        const { headers } = c.req.raw;
        const body = new Uint8Array(secret ? await c.req.arrayBuffer() : []);
        const signed =
          secret &&
          (sender === 'linear'
            ? isSignedByLinear(body, headers, secret)
            : isSignedByForge(sender, body, headers, secret));
        if (!signed)
          throw new DroverError('unauthorized', `The delivery is not signed with this server's ${variable}.`);
        if (sender === 'linear') await nudgeIntakes(desk.board);
        else wake(repositoryIn(sender, body, headers));
        return c.body(null, 200);
      },
    );
  }
}

function repositoryWaker({ board, catalogue, signal, warn }: Desk): (repository: string | undefined) => void {
  const due = new Set<string>();
  async function wake(path: string): Promise<void> {
    due.delete(path);
    if (signal.aborted) return;
    await catalogue.refresh();
    // A forge may be served from a folder of its host.
    const rows = catalogue.matching({}).filter(({ name }) => name === path || name.endsWith(`/${path}`));
    await board.hasten(rows.map(({ id }) => id));
  }
  return (repository) => {
    const path = repository?.toLowerCase();
    if (!path || due.has(path)) return;
    due.add(path);
    setTimeout(
      () => wake(path).catch((error) => warn(`${path} could not be woken: ${messageOf(error)}`)),
      GATHER_MS,
    ).unref();
  };
}
