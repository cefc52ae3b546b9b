import { createReadStream } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { addAbortSignal, type Readable, Writable } from 'node:stream';
import type { Counts } from '../../board/backup/cargo.ts';
import { exportBoard, type Moved } from '../../board/backup/export-board.ts';
import { importBoard, refuseUnlessEmpty } from '../../board/backup/import-board.ts';
import { BOARD_FILE } from '../../board/open-board.ts';
import { now } from '../../board/tables.ts';
import { withPrivateFolder } from '../../ecosystems/private-folder.ts';
import { codeOf, DroverError } from '../../model/errors.ts';
import { boardPlace, cacheDir, homeDir, VERSION } from '../settings.ts';
import { stopOnSignals } from '../stop.ts';
import { sizeOf } from '../views/gc.ts';
import { counted, oneLine, print } from '../views/text.ts';
import { writeWholeFile } from '../whole-file.ts';
import { withDatabase } from '../with-database.ts';

const note = (text: string): void => void process.stderr.write(`${oneLine(text)}\n`);

const contentsOf = ({ rows = 0, events = 0, attachments = 0 }: Counts): string =>
  `${counted(rows, 'row')}, ${counted(events, 'event')} and ${counted(attachments, 'attachment')}`;

export async function exportTo(file: string | undefined, { force }: { force?: boolean }): Promise<void> {
  const { signal } = stopOnSignals(note, 'No export was made.');
  // An export must not upgrade the board, as it may be the backup that is made before an upgrade.
  const write = (open: () => Writable): Promise<Moved> =>
    withDatabase({ asItIs: true }, async (db) => {
      const moved = await exportBoard(db, { version: VERSION, open, signal }).finally(() => signal.throwIfAborted());
      if (moved) return moved;
      throw new DroverError(
        'no-board',
        `There is no board in ${boardPlace()}.`,
        'Check DROVER_HOME and DROVER_DATABASE_URL.',
      );
    });
  if (file === '-') return note(`Exported ${contentsOf((await write(standardOutput())).counts)}.`);

  const path = resolve(file ?? `drover-${now().replace(/[-:]|\.\d+/g, '')}.jsonl.gz`);
  const [real, board] = await Promise.all(
    [path, join(homeDir(), BOARD_FILE)].map((each) => realpath(each).catch(() => each)),
  );
  if (real?.replace(/-(wal|shm)$/, '') === board)
    throw new DroverError('usage', `${path} is the board itself.`, 'Name another file.');
  const { counts } = await writeWholeFile(path, { replace: force }, write);
  print(oneLine(`Exported ${contentsOf(counts)} to ${path} (${sizeOf((await stat(path)).size)}).`));
}

function standardOutput(): () => Writable {
  if (process.stdout.isTTY)
    throw new DroverError('usage', 'An export is not for a terminal.', 'Name a file, or add a pipe.');
  let started = false;
  return () => {
    if (started)
      throw new DroverError(
        'export-interrupted',
        'The connection to PostgreSQL was lost, and the output is not whole.',
        'Export again.',
      );
    started = true;
    // Standard output itself never finishes, so a failure of its last write would go unseen.
    return new Writable({ write: (chunk, _, done) => void process.stdout.write(chunk, done) });
  };
}

export async function importFrom(file: string): Promise<void> {
  const input = await inputOf(file);
  await withDatabase({ asItIs: true }, refuseUnlessEmpty);
  const { signal } = stopOnSignals(note, 'Nothing was imported.');
  const { header, counts } = await withPrivateFolder(cacheDir(), (scratch) =>
    importBoard(addAbortSignal(signal, input()), {
      ...{ version: VERSION, scratch, signal },
      withTarget: (use) => withDatabase({ create: true }, use),
    }),
  ).catch((error: unknown) => {
    signal.throwIfAborted();
    throw error;
  });
  print(
    oneLine(`Imported ${contentsOf(counts)} into ${boardPlace()}, as they were at ${header.at}.`),
    'No row moves until its migration is run again. What people decided after that time is not on this board.',
    ...(counts.tokens
      ? [`It has ${counted(counts.tokens, 'token')}, even if revoked since. See: drover token list`]
      : []),
  );
}

async function inputOf(file: string): Promise<() => Readable> {
  if (file === '-') {
    if (process.stdin.isTTY)
      throw new DroverError('usage', 'Standard input is a terminal.', 'Name a file, or add a pipe.');
    return () => process.stdin;
  }
  const stats = await stat(file).catch((error: unknown) => {
    throw new DroverError(
      'usage',
      codeOf(error) === 'ENOENT' ? `There is no file ${file}.` : `${file} cannot be read (${codeOf(error)}).`,
    );
  });
  if (stats.isDirectory())
    throw new DroverError('usage', `${file} is a folder.`, 'Name a file that `drover export` wrote.');
  return () => createReadStream(file);
}
