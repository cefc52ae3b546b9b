import { code, fenced, link, list, prose, section } from '../../integrations/markdown.ts';
import { paragraphs } from '../../migration/prompts.ts';
import type { HandOver, Repair } from '../../model/repair.ts';
import { adoptedBy, type Row } from '../../model/row.ts';
import type { Anomaly } from '../after/watch.ts';

interface Comment {
  text: string;
  /** Otherwise it only replaces an earlier comment, and notifies nobody. */
  worthPosting: boolean;
}

interface CommentFacts {
  row: Row;
  anomaly?: Anomaly;
  /** What the forge would not do when the pull request was opened. */
  notes: readonly string[];
}

const SHOWN_LINES = 12;
const MAX_GUIDANCE_LENGTH = 2000;

/** What Drover's one comment should say now. All text in `facts` must be masked already. */
export function commentOn({ row, anomaly, notes }: CommentFacts): Comment {
  const { status, reason, handOver, checks, change } = row;
  const why = list((reason?.message ?? '').split('\n').filter(Boolean).map(prose), SHOWN_LINES);
  const next = reason?.next && `Next: ${prose(reason.next)}`;
  const forCi = (change?.repairs ?? []).filter((repair) => repair.forCi && repair.kept);
  const failing = (checks?.ci?.jobs ?? [])
    .filter(({ state }) => state === 'failed')
    .map(({ name, url }) => link(name, url));
  const say = (worthPosting: boolean, ...blocks: (string | false | undefined)[]): Comment => ({
    worthPosting: worthPosting || notes.length > 0,
    text: paragraphs(...blocks, list(notes.map(prose))),
  });

  if (anomaly) return say(true, ...anomalyBlocks(row, anomaly));
  switch (status) {
    case 'stuck':
      return say(
        true,
        '**Drover is stuck, and hands this over.**',
        why,
        section('Failing jobs', list(failing)),
        ...(handOver ? handOverBlocks(handOver) : []),
        'A commit on this branch has Drover verify it again.',
        next,
      );
    case 'review':
      if (reason?.code === 'shadow')
        return say(
          true,
          '**I would merge this.** Drover is in shadow mode, so the merge is yours.',
          checks && prose(checks.summary),
        );
      return say(reason?.code !== 'auto-merge-off', '**Drover leaves this to a person.**', why, next);
    case 'closed':
    case 'skipped':
      return say(
        reason?.code !== 'pull-request-closed' && reason?.code !== 'archived',
        '**Drover has stopped working on this.**',
        why,
      );
    case 'merged':
      return say(false, '**Merged.**', checks?.state === 'green' && prose(checks.summary));
    case 'reverted':
      return say(true, '**This was reverted.**', why);
    case 'done':
      return say(
        !reason?.code.startsWith('pull-request'),
        '**Drover has finished here, and merges nothing.**',
        why,
        section('Repairs', list(forCi.map(repairLine))),
        section('Worth a look', list(cautions(row))),
      );
    default:
      return say(
        adoptedBy(row) !== undefined && forCi.length > 0,
        '**Drover is watching CI.** Nothing needs you now.',
        section('Repairs', list(forCi.map(repairLine))),
      );
  }
}

const repairLine = ({ skill, summary, kept, result }: Repair): string =>
  `${prose(summary)} (${code(skill)}), ${kept ? 'kept' : 'no use'}. ${prose(result)}`;

function cautions({ change, evidence }: Row): string[] {
  return [...(change?.findings ?? []), ...(evidence?.findings ?? [])]
    .filter(({ needsPerson }) => needsPerson)
    .map(({ file, message }) => `${file ? `${code(file)}: ` : ''}${prose(message)}`);
}

function handOverBlocks({ lines, causes, tried }: HandOver): string[] {
  return [
    section('The failure', lines.length > 0 && fenced(lines.slice(0, 40))),
    ...causes.map(({ skill, description, guidance, places }) =>
      section(
        `A likely cause: ${prose(skill)}`,
        prose(description),
        fenced(guidance.slice(0, MAX_GUIDANCE_LENGTH).split('\n')),
        list(places.map(prose)),
      ),
    ),
    section('What was tried', list(tried.map(repairLine))),
  ];
}

function anomalyBlocks({ status, investigation, revertOrder }: Row, { findings }: Anomaly): (string | undefined)[] {
  const found = typeof investigation === 'string' ? investigation.split('\n').slice(0, 80) : [];
  return [
    '**Something went wrong after this was merged.** The migration was paused.',
    list(findings.map(prose)),
    status === 'reverted' ? 'It has been reverted.' : revertOrder && 'Drover opens a revert.',
    section(
      'What an agent found',
      found.length > 0 && 'These are its words, and no evidence.',
      found.length > 0 && fenced(found),
    ),
  ];
}
