import { isMap, isScalar, parseDocument } from 'yaml';
import type { DependencyChange } from '../../../dependencies.ts';
import { getJson, setJson } from '../../edit-json.ts';
import type { ManagerName } from '../packages.ts';

type Override = Extract<DependencyChange, { how: 'override' }>;

interface OverrideFiles {
  'package.json': string;
  'pnpm-workspace.yaml'?: string;
}

/** Each manager has its own place for an override, and its own way to name the dependent. */
export function withOverride(
  files: OverrideFiles,
  { name, to, under }: Override,
  manager: { name: ManagerName; major: number },
): OverrideFiles {
  let { 'package.json': manifest, 'pnpm-workspace.yaml': workspace } = files;
  const has = (...path: string[]): boolean => getJson(manifest, path) !== undefined;
  const set = (...path: string[]): void => {
    manifest = setJson(manifest, path, to);
  };
  for (const parent of under ?? [undefined]) {
    if (manager.name === 'npm') {
      const own = parent && getJson(manifest, ['overrides', parent]);
      // The version of a dependent that has overrides of its own goes under a dot.
      if (parent && typeof own === 'string') manifest = setJson(manifest, ['overrides', parent], { '.': own });
      const nests = !parent && typeof getJson(manifest, ['overrides', name]) === 'object';
      set('overrides', ...(parent ? [parent] : []), name, ...(nests ? ['.'] : []));
    } else if (manager.name === 'yarn') {
      set('resolutions', parent ? `${manager.major < 2 ? '**/' : ''}${parent}/${name}` : name);
    } else {
      const key = parent ? `${parent}>${name}` : name;
      if (manager.major >= 11 || /^overrides:/m.test(workspace ?? '')) workspace = inYaml(workspace ?? '', key, to);
      // Older ones read `resolutions` only while there are no overrides.
      else if (has('resolutions') && !has('pnpm', 'overrides')) set('resolutions', key);
      else set('pnpm', 'overrides', key);
    }
  }
  return { 'package.json': manifest, 'pnpm-workspace.yaml': workspace };
}

function inYaml(text: string, key: string, range: string): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const entry = `'${key}': '${range}'`;
  const overrides = parseDocument(text).get('overrides', true);
  if (overrides === undefined) {
    return `${text}${/[^\n]$/.test(text) ? newline : ''}overrides:${newline}  ${entry}${newline}`;
  }
  if (!isMap(overrides) || overrides.flow || !overrides.range) {
    throw new Error('The overrides in pnpm-workspace.yaml are not written one a line.');
  }
  const old = overrides.get(key, true);
  if (isScalar(old) && old.range) return `${text.slice(0, old.range[0])}'${range}'${text.slice(old.range[1])}`;
  const [start] = overrides.range;
  const indent = text.slice(text.lastIndexOf('\n', start - 1) + 1, start);
  return text.slice(0, start) + entry + newline + indent + text.slice(start);
}
