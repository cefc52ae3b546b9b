import type { Board } from '../../board/board.ts';
import { cellOf, refuseIfStale } from '../../board/seen.ts';
import { valueFrom } from '../../board/steering.ts';
import { clipLine } from '../../integrations/clip.ts';
import type { Person } from '../../integrations/monday/reader.ts';
import type { MondaySettings } from '../../integrations/monday/settings.ts';
import { DroverError } from '../../model/errors.ts';
import type { Row } from '../../model/row.ts';
import { holdsBack, seenBy } from './binding.ts';
import { commandIn, coveredByOthers, type Edit, lastWords, steers } from './edits.ts';
import { remark } from './link.ts';
import type { Pair } from './pair.ts';
import { type Scene, textFor } from './scene.ts';

interface Steering extends Scene {
  board: Board;
  allowed: MondaySettings['steer'];
  people: readonly Person[];
  note(text: string): void;
}

/** In a cell that merging requires, any other text would count as a yes: "not yet" too. */
const YES_OR_EMPTY = /^\s*(y|yes|true|1)?\s*$/i;

function refuse(message: string): never {
  throw new DroverError('refused', message);
}

/** Turns edits into commands, and says on the item what became of each. They are marked last, so a crash loses none. */
export async function steer(pair: Pair, edits: readonly Edit[], steering: Steering): Promise<void> {
  const { link, item } = pair;
  const { risk } = pair.stored.row;
  const words = lastWords(edits, link, item);
  for (const edit of coveredByOthers(edits, link)) {
    tell(edit, 'Not applied. Somebody else changed it before Drover read it.', pair, steering);
  }
  for (const edit of words) {
    const { entry, column } = edit;
    const shown = link.shown[column.id];
    if (shown) shown.former = entry.text ?? item?.texts[column.id];
    // Even if it was changed back, nobody knows what an approval in between was given for.
    if (shown && column.judged) shown.since = undefined;
    if (entry.text === textFor(column, pair, steering)) continue;
    const outcome = await apply(edit, pair, steering, risk).then(
      () => 'Done.',
      (error: unknown) => {
        if (!(error instanceof DroverError)) throw error;
        return ['Not applied.', error.message, error.next].filter(Boolean).join(' ');
      },
    );
    tell(edit, outcome, pair, steering);
  }
  link.handled.push(...edits.map(({ entry }) => words.find((word) => word.entry.id === entry.id)?.entry ?? entry));
  await pair.save();
}

function tell({ entry, column }: Edit, outcome: string, { link, stored }: Pair, steering: Steering): void {
  const person = steering.people.find(({ id }) => id === entry.user);
  const value = entry.text === undefined ? '' : ` to "${clipLine(steering.mask(entry.text), 60)}"`;
  const said = `${person ? nameOf(person) : `User ${entry.user}`} set ${column.title}${value}. ${outcome}`;
  remark(link, entry.at, said);
  steering.note(`monday.com, row ${stored.row.id}: ${said}`);
}

async function apply(edit: Edit, pair: Pair, steering: Steering, riskBefore: Row['risk']): Promise<void> {
  const { board, allowed = true, columns } = steering;
  const { column, entry } = edit;
  const { id } = pair.stored.row;
  const person = steering.people.find((each) => each.id === entry.user);
  if (allowed === false) refuse('This board only shows the migration.');
  if (!steers(column, entry.text)) {
    refuse(column.type === 'status' ? 'Choose approve, retry, reject or skip.' : "That column is Drover's own.");
  }
  if (!person) refuse('Only an active user can steer, and no automation.');
  const names = [person.id, person.email.toLowerCase()];
  if (allowed !== true && !allowed.some((each) => names.includes(String(each).toLowerCase()))) {
    refuse('The migration does not list them under `monday.steer`.');
  }
  if (entry.text === undefined) refuse("monday.com's activity log does not give the value. Edit this item by itself.");
  const command = commandIn(entry.text);
  const isNo = holdsBack(edit, pair.stored.row);
  const seen = isNo ? {} : seenBy(edit, pair, columns);
  refuseIfStale(pair.stored, seen);
  // The log may lag or be misread, and cannot tell the token's owner's second thoughts from Drover's writes.
  if (pair.item?.texts[column.id] !== entry.text && !(isNo && !column.cell)) {
    refuse('The item no longer showed that when Drover read it.');
  }
  if (!column.cell && command === 'approve' && pair.stored.row.risk !== riskBefore) {
    refuse('The new risk changes the question. Answer it if it is asked again.');
  }
  if (column.judges && column.type === 'text' && !isNo && !YES_OR_EMPTY.test(entry.text)) refuse('Write yes or no.');
  if (column.cell) {
    const value = valueFrom(entry.text.trim() && entry.text);
    const row = await board.set(id, column.cell, value, nameOf(person), seen);
    const shown = pair.link.shown[column.id];
    pair.link.shown[column.id] = { sent: entry.text, value: cellOf(row, column.cell), since: shown?.since };
  } else if (command) {
    await board.command(id, command, nameOf(person), seen);
  }
  [pair.stored = pair.stored] = await board.rows([id]);
}

const nameOf = ({ id, name }: Person): string => clipLine(name, 100) || `User ${id}`;
