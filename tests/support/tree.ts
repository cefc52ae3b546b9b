import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { listFiles } from '../../src/graph/listing.ts';
import { type GraphOptions, readGraph } from '../../src/graph/read-graph.ts';
import { type Files, writeFiles } from './registry.ts';

/** A folder with these files, for as long as the test runs. */
export async function tree(files: Files): Promise<string> {
  const dir = await realpath(await mkdtemp(join(tmpdir(), 'drover-tree-')));
  onTestFinished(() => rm(dir, { recursive: true, force: true }));
  await writeFiles(dir, files);
  return dir;
}

export const graphIn = async (files: Files, options?: GraphOptions) => readGraph(listFiles(await tree(files)), options);
