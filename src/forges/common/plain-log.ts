import { stripVTControlCharacters } from 'node:util';
import type { Check } from '../../model/check.ts';

/** A runner's stamp. GitLab's goes on with the stream, and a `+` where the line continues the one before. */
const STAMP = /^\d{4}-\d\d-\d\dT[\d:.]+Z (?:[\da-f]{2}[OE][ +])?/gm;
const CONTINUATION = /\n\d{4}-\d\d-\d\dT[\d:.]+Z [\da-f]{2}[OE]\+/g;
const SECTION = /section_(?:start|end):\d+:[\w.-]+(?:\[[^\]\n]*\])?\r/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: escape codes are what it looks for.
const COLOUR = /(\u001b\[[\d;]{0,60}m)/;

/** What the job's commands printed, in their colours and without what the runner added. */
export function plainLog(log: string): string {
  const printed = log.replace(CONTINUATION, '').replace(STAMP, '').replace(SECTION, '');
  const parts = printed.split(COLOUR).map((part, index) => (index % 2 === 1 ? part : stripVTControlCharacters(part)));
  return parts.join('').replace(/\r\n?/g, '\n');
}

/** For a check with no log. Its address is anybody's to choose, so it is shown and never fetched. */
export function inPlaceOfLog({ name, state, summary, url }: Check): string {
  return [`${name}: ${state}`, summary, url].filter(Boolean).join('\n');
}
