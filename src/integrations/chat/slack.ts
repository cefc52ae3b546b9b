import { z } from 'zod';
import { jsonIn, type Reply } from '../request.ts';
import type { Delivery, News } from './news.ts';
import { post, retryAtOf } from './post.ts';
import { slackMessage } from './slack-message.ts';

interface SlackBot {
  token: string;
  apiUrl: string;
}

const answerSchema = z.union([
  z.object({ ok: z.literal(true) }),
  z.object({ ok: z.literal(false), error: z.string().regex(/^[a-z_]{1,60}$/) }),
]);

const PASSING = ['ratelimited', 'rate_limited', 'service_unavailable', 'request_timeout', 'team_added_to_org'];
/** Slack says of these that some of the operation may have succeeded. */
const IN_DOUBT = ['internal_error', 'fatal_error'];
const NEXT_STEPS: readonly [RegExp, string][] = [
  [/^(channel_not_found|not_in_channel)$/, 'Check the name, and invite the app to the channel.'],
  [/^is_archived$/, 'Name another channel.'],
  [/^missing_scope$/, 'Give the app the scope chat:write.'],
  [/auth|token|^account_inactive$/, 'Put a valid bot token in SLACK_BOT_TOKEN.'],
];

export function postAsBot({ token, apiUrl }: SlackBot, channel: string, batch: readonly News[]): Promise<Delivery> {
  return post({
    name: 'Slack',
    url: `${apiUrl.replace(/\/+$/, '')}/chat.postMessage`,
    headers: { authorization: `Bearer ${token}` },
    body: JSON.stringify({ channel, ...slackMessage(batch) }),
    accepted: (reply) => deliveryOf(reply, channel),
  });
}

export function postToSlackWebhook(url: string, batch: readonly News[]): Promise<Delivery> {
  const name = 'DROVER_SLACK_WEBHOOK_URL';
  return post({
    name,
    url,
    body: JSON.stringify(slackMessage(batch)),
    accepted: ({ text }) =>
      text.trim() === 'ok' ? { type: 'sent' } : { type: 'unknown', message: `${name} did not answer as Slack does.` },
  });
}

/** The Web API reports most failures with a status of 200. */
function deliveryOf(reply: Reply, channel: string): Delivery {
  const answer = answerSchema.safeParse(jsonIn(reply)).data;
  if (!answer) return { type: 'unknown', message: "The reply is not one of Slack's API. Check DROVER_SLACK_API_URL." };
  if (answer.ok) return { type: 'sent' };
  const message = `Slack answered ${answer.error} for ${channel}.`;
  if (IN_DOUBT.includes(answer.error)) return { type: 'unknown', message };
  if (PASSING.includes(answer.error)) return { type: 'refused', message, retryAt: retryAtOf(reply) };
  const [, next] = NEXT_STEPS.find(([errors]) => errors.test(answer.error)) ?? [];
  return { type: 'refused', message: next ? `${message} ${next}` : message };
}
