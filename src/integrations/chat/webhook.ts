import { createHmac } from 'node:crypto';
import { clipLine } from '../clip.ts';
import { type Digest, digestOf, linkOf } from './digest.ts';
import { withoutMentions } from './mentions.ts';
import type { Delivery, News } from './news.ts';
import { post } from './post.ts';

interface Webhook {
  url: string;
  /** Signs the body. */
  secret?: string;
  /** For a receiver that refuses fields that it does not know. */
  textOnly: boolean;
}

const MOST_TEXT = 4000;
const MOST_TEXT_EACH = 1000;

/** `text` is for a chat tool to show. `news` is for a program, and lists the whole batch. */
export function postToWebhook({ url, secret, textOnly }: Webhook, batch: readonly News[]): Promise<Delivery> {
  const text = markdownOf(digestOf(batch, (tried) => markdownOf(tried).length <= MOST_TEXT));
  const body = JSON.stringify(textOnly ? { text } : { text, news: batch.map(entryOf) });
  const signature = secret && `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
  return post({
    name: 'DROVER_WEBHOOK_URL',
    url,
    headers: signature ? { 'x-drover-signature-256': signature } : {},
    body,
    accepted: () => ({ type: 'sent' }),
  });
}

function entryOf(news: News): News {
  const { id, kind, migration, row, target, owners } = news;
  const text = withoutMentions(clipLine(news.text, MOST_TEXT_EACH));
  return { id, kind, migration, row, target, text, url: linkOf(news), owners };
}

function markdownOf({ headline, lines, rest }: Digest): string {
  const items = lines.map(({ label, target, url, text }) =>
    [`- ${label}:`, literal(target), literal(text), url].filter(Boolean).join(' '),
  );
  return [literal(headline), ...items, ...(rest ? ['', rest] : [])].join('\n');
}

/** Chat tools differ in how markup is escaped, but agree that a code span holds none. */
function literal(text: string): string {
  return text && `\`${withoutMentions(text).replaceAll('`', "'").replace(/\\$/, '\\ ')}\``;
}
