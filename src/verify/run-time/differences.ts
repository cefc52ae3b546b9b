import type { Answer } from '../../model/run-time.ts';
import { type Tree, treeOf } from './answer-tree.ts';
import { keepsForm, outlineOf, TIME } from './forms.ts';

export interface Difference {
  /** Such as `status was 200, and is now 500`. */
  text: string;
  /** A clock could explain it, where two runs in one minute agreed by chance. */
  mayBeTime: boolean;
}

type Part = Tree | undefined;

const SHOWN_LENGTH = 120;

/** Where an answer differs from all of the old build's. What varies among those is held only to its form. */
export function differences(olds: readonly Answer[], now: Answer, ignore: readonly string[] = []): Difference[] {
  const ignored = ignore.flatMap((entry) => {
    const [, status = now.status, glob = ''] = /^(?:(\d{3}):)?(.*)/s.exec(entry) ?? [];
    return Number(status) === now.status ? patternOf(glob) : [];
  });

  function compare(path: string, before: readonly Part[], after: Part): Difference[] {
    if (before.some((old) => old?.text === after?.text) || ignored.some((pattern) => pattern.test(path))) return [];
    const alike = before.flatMap((old) => (old && old.type === after?.type ? old : []));
    const below = (step: string | number): string => (path ? `${path}.${step}` : String(step));
    const differs = [differenceOf(path, alike[0] ?? before[0], after)];
    if (!after || alike.length === 0 || path === 'status') return differs;
    if (after.type === 'object') {
      const fields = alike.map((old) => (old.type === 'object' ? old.fields : new Map<string, Tree>()));
      const keys = new Set([...fields, after.fields].flatMap((each) => [...each.keys()]));
      const found = [...keys].flatMap((key) =>
        compare(
          below(key),
          fields.map((old) => old.get(key)),
          after.fields.get(key),
        ),
      );
      // A new status brings a new body, of which every field would be listed.
      return found[0]?.text.startsWith('status ') ? [...found.slice(0, 1), ...whole(fields, after.fields)] : found;
    }
    if ('items' in after) {
      const lists = alike.map((old) => ('items' in old ? old.items : []));
      const isShuffled = varies(alike) && new Set(lists.map((items) => textOf(sorted(items)))).size === 1;
      const [earlier, items] = isShuffled ? [lists.map(sorted), sorted(after.items)] : [lists, after.items];
      const lengths = earlier.map(({ length }) => length);
      const lost = items.length === 0 && !lengths.includes(0);
      const outlines = new Set(earlier.flat().map(outlineOf));
      const isForeign =
        outlines.size > 0 && items.slice(Math.min(...lengths)).some((item) => !outlines.has(outlineOf(item)));
      if (lost || isForeign || (new Set(lengths).size === 1 && lengths[0] !== items.length)) return differs;
      return items.slice(0, Math.min(...lengths)).flatMap((item, index) =>
        compare(
          below(index),
          earlier.map((old) => old[index]),
          item,
        ),
      );
    }
    return varies(alike) && keepsForm(alike, after) ? [] : differs;
  }

  return compare('', olds.map(treeOf), treeOf(now));
}

const whole = (before: readonly Map<string, Tree>[], after: Map<string, Tree>): Difference[] =>
  before[0]?.get('body')?.text === after.get('body')?.text
    ? []
    : [{ ...differenceOf('body', before[0]?.get('body'), after.get('body')), mayBeTime: false }];

const varies = (olds: readonly Tree[]): boolean => new Set(olds.map(({ text }) => text)).size > 1;
const sorted = (items: readonly Tree[]): Tree[] => items.toSorted((a, b) => (a.text < b.text ? -1 : 1));
const textOf = (items: readonly Tree[]): string => items.map(({ text }) => text).join();

function differenceOf(path: string, before: Part, after: Part): Difference {
  const shown = (part: Part): string => {
    const text = part?.type === 'string' && path === 'status' ? part.value : (part?.text ?? 'absent');
    return text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text;
  };
  const digitless = (part: Part): string | undefined => part?.text.replace(/\d+/g, '9');
  const bothTimes = [before, after].every((part) => TIME.test(part?.text ?? ''));
  return {
    text: `${path.replace(/\p{Cc}/gu, ' ').slice(0, SHOWN_LENGTH)} was ${shown(before)}, and is now ${shown(after)}`,
    mayBeTime: path !== 'status' && (bothTimes || digitless(before) === digitless(after)),
  };
}

/** Headers have no case. */
function patternOf(glob: string): RegExp {
  const source = glob
    .replace(/[.+?^${}()|[\]\\]/g, '\\$&')
    .replace(/\*\*\\\.|\*+/g, (stars) => (stars === '*' ? '[^.]*' : stars.endsWith('.') ? '(.*\\.)?' : '.*'));
  return new RegExp(`^${source}$`, glob.startsWith('headers.') ? 'i' : '');
}
