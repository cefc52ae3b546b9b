import { createHash } from 'node:crypto';
import type { NoteName } from '../../board/notebook.ts';
import { code, link, list, prose, section, table } from '../../integrations/markdown.ts';
import { paragraphs } from '../../migration/prompts.ts';
import type { GateComparison, GateSummary } from '../../model/evidence.ts';
import { toolchainName } from '../../model/evidence.ts';
import { cellsOf, ownersOf, type Row, revertedBy } from '../../model/row.ts';
import { dollars } from '../../model/spend.ts';
import type { Services } from '../services.ts';
import { servicesFor } from '../services-for.ts';
import { placesToLook } from './look.ts';
import { ticketLine } from './ticket.ts';

/** What Drover last wrote there, so that it writes only what has changed. */
export const BODY: NoteName = 'fact:pull-request-body';

const [START, END] = ['<!-- drover:start -->', '<!-- drover:end -->'];
const SHOWN_GATES = 20;
/** GitHub takes 65,536 characters, and people need room too. */
const MAX_LENGTH = 50_000;

export const digestOf = (number: number, text: string): string =>
  createHash('sha256').update(`${number} ${text}`).digest('hex');

export function noteBody({ board }: Services, row: Row, number: number, text: string): Promise<void> {
  return board.notebook(row.id).write(BODY, digestOf(number, text));
}

/** What people have written around Drover's part stays. */
export function withSection(body: string, text: string): string {
  const [start, end] = [body.indexOf(START), body.lastIndexOf(END)];
  const own = `${START}\n\n${text}\n\n${END}`;
  if (start < 0 || end < start) return paragraphs(body.trim(), own);
  return body.slice(0, start) + own + body.slice(end + END.length);
}

/** Drover's part of the pull request's description. */
export async function describeChange(all: Services, row: Row): Promise<string> {
  const { migration, crew, board } = servicesFor(all, row);
  const { change, evidence, baseline } = cellsOf(row, 'change', 'evidence', 'baseline');
  const reverted = revertedBy(row);
  const original = reverted && (await board.row(reverted)).row;
  const mask = (text: string): string => prose(crew.secrets.mask(text));
  const files = change.files.map(({ path, added, removed }) => `${code(path)} +${added} −${removed}`);
  const fixes = change.repairs
    .filter(({ kept }) => kept)
    .map(({ summary, skill }) => `${mask(summary)} (${code(skill)})`);
  const [before, after] = [baseline, evidence].map(({ toolchain }) => prose(toolchainName(toolchain)));
  const gates = evidence.gates.filter(({ name }) => name !== 'install' || migration.gates?.install !== false);
  const owners = ownersOf(row);
  const ticket = ticketLine(all, row);

  const text = paragraphs(
    ticket,
    original
      ? `This takes back ${link('the change', original.pr?.address)}. ${mask(original.revertOrder?.why ?? '')}`
      : (migration.description ?? (!ticket && `${prose(migration.title ?? migration.name).replace(/\.$/, '')}.`)),
    section(
      'What changed',
      list([...migration.steps.map(({ name }) => prose(name)), ...fixes.map((fix) => `Repair: ${fix}`)], 30),
      `<details><summary>${files.length} file${files.length === 1 ? '' : 's'}</summary>\n\n${list(files, 50)}\n\n</details>`,
    ),
    section(
      'Worth a look',
      list(placesToLook(row).map(({ place, why }) => `${place ? `${code(place)}: ` : ''}${mask(why)}`)),
    ),
    section(
      'Gates',
      gates.length > 0 &&
        table(['Gate', `Before (${before})`, `After (${after})`, 'Verdict'], gates.slice(0, SHOWN_GATES).map(gateRow)),
      gates.length > SHOWN_GATES && `And ${gates.length - SHOWN_GATES} more gates.`,
      mask(evidence.eyesight.summary),
    ),
    row.risk !== undefined &&
      section(
        `Risk ${row.risk} of 5`,
        list((row.riskReasons ?? []).map(({ level, message }) => `**${level}** ${mask(message)}`)),
      ),
    [
      `Cost: ${row.costUsd ? dollars(row.costUsd) : 'no model was paid'}.`,
      owners.length > 0 && `Owners: ${owners.slice(0, 10).map(code).join(', ')}.`,
      `Drover's migration ${code(migration.name)}, row ${row.id}.`,
      'Commits that you push to this branch are kept. If you close this, it stays closed.',
    ]
      .filter(Boolean)
      .join(' '),
  );
  return text.length > MAX_LENGTH
    ? `${text.slice(0, text.lastIndexOf('\n\n', MAX_LENGTH))}\n\nThe rest is on the board.`
    : text;
}

function gateRow({ name, before, after, verdict }: GateComparison): string[] {
  return [code(name), resultOf(before), resultOf(after), verdict.replace('-', ' ')];
}

function resultOf(gate: GateSummary | undefined): string {
  if (!gate) return 'not run';
  const counts = Object.entries(gate.tests).flatMap(([state, count]) => (count > 0 ? `${count} ${state}` : []));
  return counts.length > 0 && (gate.result === 'passed' || gate.tests.failed > 0) ? counts.join(', ') : gate.result;
}
