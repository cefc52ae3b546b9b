import { deepStrictEqual } from 'node:assert';
import type { PinSource } from './pin.ts';
import { planPins } from './plan.ts';

export type Files = Record<string, string | Uint8Array>;

export function sourceOf(files: Files): PinSource {
  return {
    files: Object.keys(files),
    async readBytes(path) {
      const content = files[path] ?? '';
      return typeof content === 'string' ? new TextEncoder().encode(content) : content;
    },
  };
}

/** Plans an upgrade, applies it, and insists that a second one finds nothing to do. */
export async function upgrade(files: Files, version = '24.16.0') {
  const plan = await planPins(sourceOf(files), { version });
  const after = { ...files, ...Object.fromEntries(plan.edits.map(({ path, text }) => [path, text])) };
  const [again] = (await planPins(sourceOf(after), { version })).edits;
  if (again) throw new Error(`A second upgrade changed ${again.path} again:\n${again.text}`);
  const notes = plan.findings.map(
    ({ code, line, risk, needsPerson }) =>
      `${line}: ${code}${risk ? `, risk ${risk}` : ''}${needsPerson ? ', needs a person' : ''}`,
  );
  return { ...plan, after, notes };
}

/** Upgrades one file written with `«old→new»` marks, and asserts those changes, those findings and nothing else. */
export async function expectUpgrade(path: string, marked: string, notes: string[] = [], version?: string) {
  const side = (group: string) => marked.replace(/«([^→»]*)→([^»]*)»/g, group);
  const result = await upgrade({ [path]: side('$1') }, version);
  deepStrictEqual({ text: result.after[path], notes: result.notes }, { text: side('$2'), notes });
}
