const UNITS = [
  ['y', 365 * 86_400],
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
] as const;
const NUMBER = new Intl.NumberFormat('en');
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export const figure = (count: number): string => NUMBER.format(count);

export const counted = (count: number, noun: string): string => `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;

/** Rounded down, so that 100% means all. */
export const share = (part: number, whole: number): string => `${Math.floor((part * 100) / Math.max(whole, 1e-9))}%`;

export function dollars(usd: number): string {
  if (usd > 0 && usd < 0.005) return '<$0.01';
  return `$${usd.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: 2 })}`;
}

export function duration(ms: number): string {
  const seconds = ms / 1000;
  const [unit, size] = UNITS.find(([, length]) => seconds >= length * 1.5) ?? ['s', 1];
  return `${seconds < 10 ? seconds.toFixed(1) : Math.round(seconds / size)} ${unit}`;
}

export function ago(at: string, now: number): string {
  const seconds = (now - Date.parse(at)) / 1000;
  const found = UNITS.find(([, length]) => seconds >= length);
  return found ? `${Math.floor(seconds / found[1])} ${found[0]} ago` : 'just now';
}

export const moment = (at: string | number): string => MOMENT.format(new Date(at));

export const firstLine = (text: string): string => text.split('\n', 1)[0] ?? '';

export const cellText = (value: unknown): string =>
  value === null || value === undefined ? '' : typeof value === 'string' ? value : JSON.stringify(value);

/** Characters that hide or reorder text are spelled out, so that what a person reads is what a machine would. */
export function visible(text: string): string {
  // An emoji's own selector and joiner are part of what is seen.
  return text.replace(
    /(?!\r\n|\r$)[^\P{Cc}\n\t]|[\u2028\u2029]|(?!(?<=\p{ExtPict})\ufe0f|(?<=[\p{ExtPict}\p{EMod}]\ufe0f?)\u200d\p{ExtPict})\p{DI}/gu,
    (character) => `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟩`,
  );
}
