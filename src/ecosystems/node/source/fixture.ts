import { createRequire } from 'node:module';
import { compileFunction } from 'node:vm';
import type { Finding } from '../../../model/finding.ts';
import type { Nodes, SourceRule } from './source-rule.ts';

interface Outcome {
  findings: Finding[];
  /** After the first fix on offer. */
  files: Record<string, string>;
  summaries: string[];
}

/** Runs a rule on files in memory. `gates` are those that regress. */
export async function runRule(
  rule: unknown,
  files: Record<string, string>,
  { from = '14.21.3', to = '24.1.0', gates = [] }: Partial<Nodes> & { gates?: string[] } = {},
): Promise<Outcome> {
  const after = { ...files };
  const findings: Finding[] = [];
  const repo = {
    files: Object.keys(files),
    exists: async (path: string) => path in files,
    read: async (path: string) => files[path],
    readBytes: async (path: string) => Buffer.from(files[path] ?? ''),
    write: async (path: string, bytes: Uint8Array) => Object.assign(after, { [path]: bytes.toString() }),
    report: (finding: Finding) => findings.push(finding),
  };
  const { inspect, fixes } = rule as SourceRule;
  const match = { node: { from, to }, files: repo.files };
  findings.push(...(await inspect(repo, match)));
  const offers = (await fixes?.(repo, { ...match, gates })) ?? [];
  await offers[0]?.apply(repo);
  return { findings, files: after, summaries: offers.map(({ summary }) => summary) };
}

/** What a CommonJS file exports, with `modules` standing in for Node's. */
export function exportsOf<Exports>(code: string, modules: Record<string, unknown> = {}): Exports {
  const module = { exports: {} };
  const load = (name: string): unknown => modules[name] ?? createRequire(import.meta.url)(name);
  compileFunction(code, ['module', 'exports', 'require'])(module, module.exports, load);
  return module.exports as Exports;
}
