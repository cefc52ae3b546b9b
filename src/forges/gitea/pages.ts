import { DroverError } from '../../model/errors.ts';
import type { Query } from '../rest/rest.ts';
import type { Api } from './api.ts';

const LIMIT = 50;
const MOST_PAGES = 1000;

interface Page<Item> {
  items: Item[];
  last: boolean;
}

/** Several of Gitea's lists, reviews and labels among them, give a total and no link to the next page. */
export async function* pages<Item>({ name, rest }: Api, path: string, query: Query = {}): AsyncIterable<Page<Item>> {
  let seen = 0;
  for (let page = 1; page <= MOST_PAGES; page++) {
    const { headers, body } = await rest.request<Item[] | null>('GET', path, {
      query: { ...query, limit: LIMIT, page },
    });
    const items = body ?? [];
    if (!Array.isArray(items)) {
      throw new DroverError('forge-bad-reply', `${name}'s reply to ${path} is not a list.`, 'Check its address.');
    }
    seen += items.length;
    const total = headers.get('x-total-count');
    const linked = /rel="next"/.test(headers.get('link') ?? '');
    // A proxy may drop the total, and then only an empty page shows the end.
    const last = !linked && (items.length === 0 || (total !== null && seen >= Number(total)));
    yield { items, last };
    if (last) return;
  }
  const message = `${name}'s list at ${path} has over ${MOST_PAGES} pages.`;
  throw new DroverError('forge-too-large', message, 'Ask for less, such as by naming the repositories.');
}

export async function all<Item>(api: Api, path: string, query?: Query): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of pages<Item>(api, path, query)) items.push(...page.items);
  return items;
}

export async function* itemsOf<Item>(all: AsyncIterable<Page<Item>>): AsyncIterable<Item> {
  for await (const page of all) yield* page.items;
}
