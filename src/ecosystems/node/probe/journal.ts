import fs from 'node:fs';
import path from 'node:path';
import { quietly } from './intercept.ts';
import { JOURNALS, type JournalRecord } from './protocol.ts';

export type Journal = (record: JournalRecord) => void;

/** Writes each record at once, so that a crash or a kill keeps what came before. */
export function openJournal(reportDir: string, threadId: number): Journal {
  // Taken now, before a test can stub them.
  const { openSync, writeSync } = fs;
  const { stringify } = JSON;
  // Names sort by start, which keeps the order of `first && second`.
  const name = `${Date.now()}-${process.pid}-${threadId}.ndjson`;
  const file = path.join(reportDir, JOURNALS, name);
  let descriptor: number | undefined;
  // A test that mocks the file system makes writes fail for a while.
  let unwritten = '';
  return (record) =>
    quietly(() => {
      unwritten += `${stringify(record)}\n`;
      descriptor ??= openSync(file, 'a');
      writeSync(descriptor, unwritten);
      unwritten = '';
    });
}
