import type { GraphReport } from '../../graph/report.ts';
import { columns, counted, oneLine } from './text.ts';

const SHOWN = 10;
const BAR = 40;

export function section(title: string, lines: readonly string[], total = lines.length, shown = SHOWN): string[] {
  const more = total > shown ? [`and ${total - shown} more, which --json lists`] : [];
  return total === 0 ? [] : ['', title, ...[...lines.slice(0, shown), ...more].map((line) => `  ${line}`)];
}

export function graphLines(report: GraphReport): string[] {
  const { edges, metrics, cycles, unresolved, unparsed, computed, assets } = report;
  const types = edges.filter(({ kind }) => kind === 'type').length;
  const blocking = metrics.filter(({ blocks }) => blocks > 0).sort((a, b) => b.blocks - a.blocks);
  const blocksOf = new Map(metrics.map(({ path, blocks }) => [path, blocks]));
  const inCycles = new Set(cycles.flat());
  const alone = blocking.filter(({ path }) => !inCycles.has(path)).slice(0, SHOWN);
  const complex = metrics.toSorted((a, b) => b.complexity - a.complexity).slice(0, 5);
  const describeCycle = ([first = '', ...rest]: readonly string[]): string[] => [
    counted(rest.length + 1, 'file'),
    `blocks ${Number(blocksOf.get(first)) - rest.length} more`,
    oneLine([first, ...rest.slice(0, 1), ...(rest.length > 1 ? ['…'] : [])].join(', ')),
  ];
  return [
    `${counted(metrics.length, 'source file')} and ${counted(assets.length, 'asset')}, with ${edges.length - types} runtime and ${types} type edges.`,
    `Leaves: ${metrics.filter(({ leaf }) => leaf).length}. Cycles: ${cycles.length}, of ${counted(inCycles.size, 'file')}.`,
    ...section('Layers', layerLines(metrics.flatMap(({ layer }) => layer ?? [])), undefined, Infinity),
    ...section('Cycles', columns(cycles.slice(0, SHOWN).map(describeCycle)), cycles.length),
    ...section(
      'Blocking the most, outside cycles',
      columns(alone.map(({ path, blocks }) => [String(blocks), oneLine(path)])),
    ),
    ...section('Most complex', columns(complex.map(({ path, complexity }) => [String(complexity), oneLine(path)]))),
    ...section(
      'Not parsed',
      unparsed.map(({ path, message }) => oneLine(`${path}: ${message}`)),
    ),
    ...section(
      'Unresolved',
      unresolved.map(({ from, specifier }) => oneLine(`${from}: ${specifier}`)),
    ),
    ...section(
      'Computed imports',
      computed.map(({ from, text }) => oneLine(`${from}: ${text}`)),
    ),
  ];
}

/** A bar for each layer, or for each few where there are many. */
function layerLines(layers: readonly number[]): string[] {
  const top = layers.reduce((high, layer) => Math.max(high, layer), -1);
  const width = Math.ceil((top + 1) / SHOWN);
  const counts = Array.from({ length: Math.ceil((top + 1) / width) || 0 }, () => 0);
  for (const layer of layers) (counts[Math.floor(layer / width)] as number)++;
  return columns(
    counts.map((count, index) => [
      [...new Set([index * width, Math.min((index + 1) * width - 1, top)])].join('-'),
      String(count),
      '█'.repeat(Math.ceil((count / Math.max(...counts)) * BAR)),
    ]),
  );
}
