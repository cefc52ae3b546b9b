import { describeCut, type Move, type Plan } from '../../graph/plan/plan.ts';
import type { GraphReport } from '../../graph/report.ts';
import { section } from './graph.ts';
import { columns, counted, oneLine } from './text.ts';

const SHOWN = 20;
const MILESTONE = 0.9;

export function planLines({ moves, cuts }: Plan, { edges }: GraphReport): string[] {
  const filesIn = (some: readonly Move[]): number => some.reduce((sum, { files }) => sum + files.length, 0);
  const [total, unheld] = [filesIn(moves), filesIn(moves.filter(({ held }) => !held))];
  const share = (files: number): string => `${Math.floor((files / Math.max(total, 1)) * 100)}%`;
  let covered = unheld;
  const steps = cuts.map((cut) => {
    covered += cut.frees;
    return { cut, covered };
  });
  const ofEdges = (count: number): string =>
    `${counted(count, 'cut')} (${((count / Math.max(edges.length, 1)) * 100).toFixed(2)}% of the edges)`;
  const toMilestone = steps.findIndex((step) => step.covered >= total * MILESTONE) + 1;
  const rows = steps
    .slice(0, SHOWN)
    .map(({ cut, covered }) => [`+${cut.frees}`, share(covered), oneLine(describeCut(cut))]);
  return [
    `Plan: ${counted(moves.length, 'move')}, ${moves.filter(({ files }) => files.length > 1).length} of them groups. With no cut, ${unheld} of ${counted(total, 'file')} can move (${share(unheld)}).`,
    ...(unheld < total * MILESTONE && toMilestone < cuts.length
      ? [`${MILESTONE * 100}% take ${ofEdges(toMilestone)}.`]
      : []),
    ...(cuts.length > 0 ? [`All take ${ofEdges(cuts.length)}.`] : []),
    ...section('Cuts in order, with the files that each then frees', columns(rows), cuts.length, SHOWN),
  ];
}
