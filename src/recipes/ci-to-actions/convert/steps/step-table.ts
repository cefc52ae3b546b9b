import { shellWord } from 'drover/toolkit';
import { argumentOf, type Call } from '../../groovy/tree.ts';
import { fixedText } from '../evaluate.ts';
import type { Scope } from '../scope.ts';
import { refuse } from '../value.ts';

/** For each of Jenkins's steps, what adds its equal to the scope. */
export type StepTable = Readonly<Record<string, (call: Call, scope: Scope) => void>>;

/** For a step that needs no equal. `note` tells a reviewer what differs. */
export function nothing(note?: string): StepTable[string] {
  return (call, { conversion }) => {
    conversion.became.set(call.start, '');
    if (note) conversion.notes.set(note, call);
  };
}

/** An argument that is passed over would change what the step does. */
export function onlyWith(call: Call, known: RegExp): void {
  const [first] = call.args;
  const stray = [...(first?.type === 'map' ? first.entries : call.named).keys()].find((name) => !known.test(name));
  if (stray) refuse(`Drover does not know the ${stray} of ${call.name}`);
}

/** Further arguments for a program, each after a space. A plugin splits them at blanks and quotes, and runs no shell. */
export function wordsOf(call: Call, name: string, scope: Scope): string {
  const text = argumentOf(call, name) ? fixedText(argumentOf(call, name), scope) : '';
  if (/[$\\]/.test(text) || /['"]/.test(text.replace(/"[^"]*"|'[^']*'/g, ''))) refuse(`Jenkins fills in its ${name}`);
  return Array.from(text.matchAll(/(?:"[^"]*"|'[^']*'|[^\s'"])+/g), ([token]) => {
    const bare = token.replace(/"([^"]*)"|'([^']*)'/g, '$1$2');
    return ` ${shellWord(bare)}`;
  }).join('');
}
