import type { HandOver, Repair } from '../../model/repair.ts';
import { indent, oneLine, paint } from './text.ts';

export function repairLines(repairs: readonly Repair[]): string[] {
  return repairs.flatMap(({ skill, kind, summary, kept, result }) => [
    `  ${kept ? paint('green', 'kept  ') : 'undone'}  ${oneLine(`${skill}${kind ? ` (${kind})` : ''}: ${summary}`)}`,
    `          ${oneLine(result)}`,
  ]);
}

/** The parts of the report, by title, in the order in which a person needs them. */
export function handOverSections({ regressed, lines, causes, tried, command }: HandOver): [string, string[]][] {
  const causeLines = causes.flatMap(({ skill, description, guidance, places }, index) => [
    ...(index > 0 ? [''] : []),
    indent(`${skill}: ${description}`, 2),
    ...places.map((place) => `    - ${oneLine(place)}`),
    ...(guidance ? ['', indent(guidance, 4)] : []),
  ]);
  return [
    ['What regressed', regressed.map((line) => indent(line, 2))],
    ['The lines that show it', lines.map((line) => indent(`| ${line}`, 2))],
    ['Likely cause', causes.length > 0 ? causeLines : ['  No skill knows this failure.']],
    ['What was tried', tried.length > 0 ? repairLines(tried) : ['  No rule had a fix to try.']],
    [
      'Take over',
      [`  ${command}           the change, on its toolchain`, `  ${command} --before  the base commit, on its own`],
    ],
  ];
}
