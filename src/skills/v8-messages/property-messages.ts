import { type Edits, type Source, type Spot, type Syntax, syntax } from 'drover/toolkit';
import { expectationsOf, isSaid, literalsWith, receiverOf, statementOf } from './literals.ts';

export interface Wording extends Spot {
  mend?(edits: Edits): void;
}

/** "Cannot set property x of #<Object> which has only a getter" has no quotes, and has not changed. */
const OLD = /Cannot (read|set) property(?! \w+ of #)\b/;
const WHOLE = /Cannot (read|set) property (\\?'[\w$-]+\\?') of (undefined|null)/g;
const NEW = /Cannot (read|set) properties/;
const WHAT = {
  subject: 'property errors',
  message: 'From Node 16.9, V8 says "Cannot read properties of undefined (reading \'x\')", which this does not match.',
};

export function propertyMessages(source: Source): Wording[] {
  // A test that throws the old text itself still gets it back.
  const ownErrors = literalsWith(source, OLD).filter(
    (literal) => isSaid(literal) && /Error$/.test(receiverOf(literal)),
  );
  return expectationsOf(source, OLD)
    .filter((node) => !NEW.test(statementOf(node)))
    .map((node) => ({ ...WHAT, node, mend: ownErrors.length > 0 ? undefined : (edits) => reword(edits, node) }));
}

function reword(edits: Edits, literal: Syntax): void {
  const isPattern = syntax.is(literal, 'regex');
  // These make a pattern of a string, in which the new brackets would be a group.
  if (!isPattern && /(RegExp|\.match|\.search|stringMatching)$/.test(receiverOf(literal))) return;
  const [open, close] = isPattern ? ['\\(', '\\)'] : ['(', ')'];
  const { start } = syntax.spanOf(literal);
  for (const { 0: old, 1: verb, 2: key, 3: value, index } of literal.text().matchAll(WHOLE)) {
    const doing = verb === 'read' ? 'reading' : 'setting';
    const place = { start: start + index, end: start + index + old.length };
    edits.replace(place, `Cannot ${verb} properties of ${value} ${open}${doing} ${key}${close}`);
  }
}
