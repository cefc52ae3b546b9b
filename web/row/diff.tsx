import { type ReactNode, useMemo, useState } from 'react';
import { useDocument } from '../api/queries.ts';
import type { Diff } from '../api/shapes.ts';
import { Fold } from '../parts/card.tsx';
import { counted, figure, visible } from '../parts/format.ts';
import { Loaded } from '../parts/loaded.tsx';
import { type FileDiff, readDiff } from './read-diff.ts';

/** A lockfile's diff would bury the rest. */
const OPEN_UP_TO_LINES = 300;
const OPEN_UP_TO_FILES = 30;
const LINES_AT_A_TIME = 2000;
const SIGNS = { added: '+', removed: '−', same: ' ', about: '' };

export function DiffStat({ files }: { files: readonly Pick<FileDiff, 'added' | 'removed'>[] }): ReactNode {
  const sum = (side: 'added' | 'removed'): string => figure(files.reduce((all, file) => all + file[side], 0));
  return (
    <span className="diff-stat">
      <span data-tone="merged">+{sum('added')}</span> <span data-tone="stuck">−{sum('removed')}</span>
    </span>
  );
}

export function ChangeDiff({ id, head }: { id: number; head: string }): ReactNode {
  return (
    <Loaded query={useDocument<Diff>(`/api/rows/${id}/diff`, head)}>
      {(diff) =>
        diff.head !== head ? (
          <p className="muted">The row has a newer commit.</p>
        ) : (
          <>
            {diff.omittedBytes > 0 && (
              <p className="note" data-tone="review">
                This is not the whole change: its last {figure(diff.omittedBytes)} bytes are left out.{' '}
                <code>drover show {id} --json</code> has all.
              </p>
            )}
            <Patch text={diff.text} />
          </>
        )
      }
    </Loaded>
  );
}

export function Patch({ text }: { text: string }): ReactNode {
  const files = useMemo(() => readDiff(text), [text]);
  if (files.length === 0) return <p className="muted">No file differs.</p>;
  return files.map((file, index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: git lists a file twice when it becomes a link.
    <div key={index} className="file">
      <Fold
        open={file.lines.length <= OPEN_UP_TO_LINES && index < OPEN_UP_TO_FILES}
        summary={
          <>
            <span className="path">{visible(file.path)}</span>
            <DiffStat files={[file]} />
          </>
        }
      >
        <Lines lines={file.lines} />
      </Fold>
    </div>
  ));
}

function Lines({ lines }: Pick<FileDiff, 'lines'>): ReactNode {
  const [shown, setShown] = useState(LINES_AT_A_TIME);
  return (
    <div className="diff">
      {lines.slice(0, shown).map(({ kind, before, after, text }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a line is known by its place alone.
        <div key={index} className={kind}>
          <span>{before}</span>
          <span>{after}</span>
          <span>{SIGNS[kind]}</span>
          <span>{visible(text)}</span>
        </div>
      ))}
      {lines.length > shown && (
        <button type="button" className="button" onClick={() => setShown(shown + LINES_AT_A_TIME)}>
          Show more of the {counted(lines.length - shown, 'line')} left
        </button>
      )}
    </div>
  );
}
