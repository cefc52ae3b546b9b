import Anser from 'anser';
import { type CSSProperties, type ReactNode, useMemo, useState } from 'react';
import { useDocument } from '../api/queries.ts';
import type { Excerpt, GateRun } from '../api/shapes.ts';
import { counted, figure, visible } from '../parts/format.ts';
import { Loaded } from '../parts/loaded.tsx';

const SHOWN_LINES = 3000;
/** Titles, links and character sets, which only a terminal can use. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: escape codes are what it looks for.
const UNSEEN = /\u001b\][^\u0007\u001b\n]{0,2000}(?:\u0007|\u001b\\)|\u001b\([A-Z]/g;

/** The library's basic colours are too dark to read on a dark ground. */
const READABLE = new Map(
  Object.entries({
    ...{ '0, 0, 0': '#8b949e', '187, 0, 0': '#ff7b72', '0, 187, 0': '#56d364', '187, 187, 0': '#e3b341' },
    ...{ '0, 0, 187': '#79c0ff', '187, 0, 187': '#d2a8ff', '0, 187, 187': '#56d4dd', '85, 85, 85': '#9198a1' },
    ...{ '255, 85, 85': '#ffa198', '0, 255, 0': '#7ee787', '85, 85, 255': '#a5d6ff' },
  }),
);

function styleOf({ fg, bg, decorations }: Anser.AnserJsonEntry): CSSProperties {
  const colour = (rgb: string): string | undefined => (rgb ? (READABLE.get(rgb) ?? `rgb(${rgb})`) : undefined);
  return {
    // A log cannot hide a line by giving it its background's colour.
    color: bg ? 'var(--terminal)' : (colour(fg) ?? (decorations.includes('dim') ? '#9198a1' : undefined)),
    background: colour(bg),
    fontWeight: decorations.includes('bold') ? 600 : undefined,
    fontStyle: decorations.includes('italic') ? 'italic' : undefined,
    textDecoration: decorations.includes('underline') ? 'underline' : undefined,
  };
}

export function Log({ id, run }: { id: number; run: GateRun }): ReactNode {
  return (
    <>
      <p className="muted">
        <code>{visible(run.command)}</code> ended with exit status {run.exitCode}.
      </p>
      <Loaded query={useDocument<Excerpt>(`/api/rows/${id}/logs/${run.log}`)}>{(log) => <Terminal {...log} />}</Loaded>
    </>
  );
}

const showEnd = (element: HTMLElement | null): void => element?.scrollTo({ top: element.scrollHeight });

function Terminal({ text, omittedBytes }: Excerpt): ReactNode {
  const [whole, setWhole] = useState(false);
  const lines = useMemo(
    () =>
      text
        .replace(UNSEEN, '')
        .trimEnd()
        .split(/\r\n?|\n/),
    [text],
  );
  const hidden = whole ? 0 : Math.max(lines.length - SHOWN_LINES, 0);
  const runs = useMemo(() => Anser.ansiToJson(lines.slice(hidden).join('\n'), { remove_empty: true }), [lines, hidden]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <pre className="terminal" tabIndex={0} data-first ref={showEnd}>
      {omittedBytes > 0 &&
        hidden === 0 &&
        `[The first ${figure(omittedBytes)} bytes are left out. drover show --log has all.]\n`}
      {hidden > 0 && (
        <button type="button" className="button" onClick={() => setWhole(true)}>
          Show {counted(hidden, 'earlier line')}
        </button>
      )}
      {runs.map((run, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a run of text is known by its place alone.
        <span key={index} style={styleOf(run)}>
          {visible(run.content)}
        </span>
      ))}
      {text.trim() === '' && '[It printed nothing.]'}
    </pre>
  );
}
