import { secretsIn } from '../secrets.ts';
import { channelsOf, spellingOf } from './channels.ts';
import type { Delivery, News, Recipient } from './news.ts';
import { pacedRecipient, type Throttle } from './recipient.ts';
import type { NotifySettings } from './settings.ts';
import { postAsBot, postToSlackWebhook } from './slack.ts';
import { postToWebhook } from './webhook.ts';

export { type Delivery, NEWS_KINDS, type News, type NewsKind, type Recipient } from './news.ts';
export type { NotifySettings } from './settings.ts';

export interface Chat {
  /** Settings that cannot work as they stand, as sentences. */
  notes: string[];
  /** News whose owners' channels are all `unreachable` also goes to the migration's own. */
  recipientsOf(news: News, unreachable?: ReadonlySet<string>): Recipient[];
}

/** Variables that hold a secret, though their names do not say so. */
export const CHAT_SECRETS: readonly string[] = ['DROVER_SLACK_WEBHOOK_URL', 'DROVER_WEBHOOK_URL'];

const NO_TOKEN = 'Slack channels are named, but SLACK_BOT_TOKEN is not set.';

/** Slack tells the owners, or else the migration's own channel. The plain webhook gets everything. */
export function openChat(settings: NotifySettings | undefined, env: NodeJS.ProcessEnv): Chat {
  const variable = (name: string): string | undefined => env[name]?.trim() || undefined;
  const token = variable('SLACK_BOT_TOKEN');
  const apiUrl = variable('DROVER_SLACK_API_URL') ?? 'https://slack.com/api';
  const slackUrl = variable('DROVER_SLACK_WEBHOOK_URL');
  const url = variable('DROVER_WEBHOOK_URL');
  const fallback = settings?.slack ?? variable('DROVER_SLACK_CHANNEL');
  const format = variable('DROVER_WEBHOOK_FORMAT') ?? 'json';

  const { mask } = secretsIn(env, CHAT_SECRETS);
  const recipients = new Map<string, Recipient>();
  function recipient(id: string, deliver: Recipient['send'], throttle?: Throttle): Recipient {
    // Before any clipping, which could leave half of a secret.
    const masked = (news: News): News => ({ ...news, target: mask(news.target), text: mask(news.text) });
    const one = recipients.get(id) ?? pacedRecipient(id, (batch) => deliver(batch.map(masked)), throttle);
    recipients.set(id, one);
    return one;
  }

  const workspace: Throttle = {};
  const asBot = async (channel: string, batch: readonly News[]): Promise<Delivery> =>
    token ? postAsBot({ token, apiUrl }, channel, batch) : { type: 'refused', message: NO_TOKEN };
  function onSlack({ owners }: News, unreachable?: ReadonlySet<string>): Recipient[] {
    const owned = channelsOf(owners, settings?.owners);
    const unheard = owned.every((channel) => unreachable?.has(`slack:${channel}`));
    const channels = unheard && fallback ? [...new Set([...owned, spellingOf(fallback)])] : owned;
    // An incoming webhook has one channel, and cannot choose another.
    if (slackUrl && (!token || channels.length === 0)) {
      return [recipient('slack-webhook', (batch) => postToSlackWebhook(slackUrl, batch))];
    }
    return channels.map((channel) => recipient(`slack:${channel}`, (batch) => asBot(channel, batch), workspace));
  }

  const webhook = url && { url, secret: variable('DROVER_WEBHOOK_SECRET'), textOnly: format === 'text' };
  const always = webhook ? [recipient('webhook', (batch) => postToWebhook(webhook, batch))] : [];

  const notes: string[] = [];
  if (!token && (fallback || Object.keys(settings?.owners ?? {}).length > 0)) {
    notes.push(slackUrl ? `${NO_TOKEN} All news goes to DROVER_SLACK_WEBHOOK_URL.` : NO_TOKEN);
  }
  if (!['json', 'text'].includes(format)) notes.push('DROVER_WEBHOOK_FORMAT is not json or text, so json is sent.');
  return {
    notes,
    recipientsOf: (news, unreachable) =>
      settings?.kinds?.includes(news.kind) === false ? [] : [...onSlack(news, unreachable), ...always],
  };
}
