import { clipLine } from '../clip.ts';
import { NEWS_KINDS, type News, type NewsKind } from './news.ts';

/** A message before any markup. Every string in it but a label is outside text. */
export interface Digest {
  headline: string;
  lines: Line[];
  /** Counts what had no room. */
  rest?: string;
}

export interface Line {
  label: string;
  target: string;
  url?: string;
  /** It may be empty. */
  text: string;
}

const LABELS: Readonly<Record<NewsKind, string>> = {
  paused: 'Paused',
  anomaly: 'Anomaly',
  reverted: 'Reverted',
  stuck: 'Stuck',
  review: 'Review needed',
  supply: 'Running out',
  merged: 'Merged',
  progress: 'Progress',
  released: 'Released',
};
/** For these, the link says nearly all that the text does. */
const ROUTINE: readonly NewsKind[] = ['review', 'merged', 'released'];
const ROOM = { alone: 1500, among: 240, name: 120, url: 500 };

/** The fullest digest that `fits`. Routine news loses its text first, and then the least urgent is only counted. */
export function digestOf(batch: readonly News[], fits: (digest: Digest) => boolean): Digest {
  const sorted = NEWS_KINDS.flatMap((kind) => batch.filter((news) => news.kind === kind));
  const migrations = [...new Set(batch.map(({ migration }) => migration))];
  const named = (news: News): string => (migrations.length > 1 ? `${news.target} (${news.migration})` : news.target);
  const subject = batch.length === 1 ? sorted.map(({ kind, target }) => `${target}: ${LABELS[kind]}`) : tally(sorted);
  const headline = clipLine(`${clipLine(migrations.join(', '), ROOM.name)} · ${subject}`, 300);

  const full = sorted.map((news) => ({
    label: LABELS[news.kind],
    target: clipLine(named(news), ROOM.name),
    url: linkOf(news),
    text: clipLine(batch.length === 1 ? withOwners(news) : news.text, batch.length === 1 ? ROOM.alone : ROOM.among),
  }));
  if (fits({ headline, lines: full })) return { headline, lines: full };

  const routine = ROUTINE.map((kind) => LABELS[kind]);
  const brief = full.map((line) => ({
    ...line,
    text: batch.length > 1 && routine.includes(line.label) ? '' : clipLine(line.text, ROOM.among),
  }));
  const first = (count: number): Digest => ({
    headline,
    lines: brief.slice(0, count),
    rest: count < sorted.length ? `Not listed: ${tally(sorted.slice(count))}. See drover status.` : undefined,
  });
  let count = 0;
  while (count < sorted.length && fits(first(count + 1))) count++;
  return first(count);
}

/** Only a web address, without credentials and with nothing in it that could end a link. */
export function linkOf({ url = '' }: News): string | undefined {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return undefined;
  const { origin, pathname, search, hash } = new URL(url);
  const encoded = (mark: string): string => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`;
  const link = origin + `${pathname}${search}${hash}`.replace(/[|()[\]*`@\\]/g, encoded);
  return link.length <= ROOM.url ? link : undefined;
}

function withOwners({ text, owners }: News): string {
  if (owners.length === 0) return text;
  return `${clipLine(text, ROOM.alone - 220)} (Owners: ${clipLine(owners.join(', '), 200)})`;
}

function tally(batch: readonly News[]): string {
  return NEWS_KINDS.flatMap((kind) => {
    const { length } = batch.filter((news) => news.kind === kind);
    return length > 0 ? `${length} ${LABELS[kind].toLowerCase()}` : [];
  }).join(', ');
}
