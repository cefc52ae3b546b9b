import { type GraphQLSchema, parse, validate } from 'graphql';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { boardsOn, MIGRATION } from '../src/board/fixture.ts';
import type { Moment } from '../src/fleet/companion.ts';
import { stage } from '../src/fleet/fixture.ts';
import { Intake, type IntakeOptions } from '../src/fleet/linear/intake.ts';
import { nudgeIntakes } from '../src/fleet/linear/nudge.ts';
import { PollPace } from '../src/fleet/linear/poll-pace.ts';
import { Connection } from '../src/integrations/linear/connection.ts';
import { DroverError } from '../src/model/errors.ts';
import { done } from '../src/model/outcome.ts';
import { admitting } from '../src/stages/admission.ts';
import { linearSchema } from './support/linear/schema.ts';
import { failing, LINEAR_KEY, startLinear } from './support/linear.ts';

const [API, WEB] = ['https://git.acme.test/acme/api.git', 'https://git.acme.test/acme/web.git'];
const pr = { address: 'https://git.acme.test/acme/api/pulls/7', number: 7, published: 'head' };
const stuck = (message = 'It broke.') =>
  ({ status: 'stuck', reason: { code: 'step-failed', message, resumeAt: 'baselined' } }) as const;
const SETTINGS = { label: 'drover', repositories: [API, WEB] };

const openBench = boardsOn('sqlite');
let schema: GraphQLSchema;
beforeAll(async () => {
  schema = await linearSchema();
});

async function scene(shared: Partial<IntakeOptions> = {}) {
  const bench = await openBench();
  const linear = await startLinear(schema);
  onTestFinished(async () => {
    vi.useRealTimers();
    await linear.stop();
    expect(linear.violations).toEqual([]);
  });
  const notes: string[] = [];
  /** A new one shares only the board with those before it, like another process. */
  function start(options: Partial<IntakeOptions> = {}) {
    const intake = new Intake({
      ...{ board: bench.board, migration: MIGRATION, settings: SETTINGS, dryRun: false, watch: true, pollMs: 0 },
      ...{ connection: new Connection(linear.env), allowed: [{ target: API }, { target: WEB }] },
      ...{ mask: (text) => text.replace('hunter2', '[masked]'), note: (text) => notes.push(text) },
      ...{ ...shared, ...options },
    });
    return (moment: Moment = 'meanwhile') => intake.turn(moment, new AbortController().signal);
  }
  const rows = async () => (await bench.board.list()).map(({ row }) => `${row.key} ${row.status}`);
  return { ...bench, linear, notes, start, rows, turn: start() };
}

function skipAhead(ms: number): void {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms });
}

test('the schema refuses a wrong field, argument, type or enum value', () => {
  for (const query of [
    '{ issues { nodes { headline } } }',
    '{ issues(filter: { labels: { some: { name: { equals: "a" } } } }) { nodes { id } } }',
    '{ issues(orderBy: newest) { nodes { id } } }',
    'query ($id: String!) { issues(filter: { id: { eq: $id } }) { nodes { id } } }',
    'mutation { attachmentCreate(input: { url: "u", issueId: "i" }) { success } }',
  ]) {
    expect(validate(schema, parse(query)), query).toHaveLength(1);
  }
});

describe('taking tickets', () => {
  test('each open ticket with the label gets a row of its own, which is born with the ticket', async () => {
    const { linear, turn, rows, row } = await scene({ settings: { ...SETTINGS, team: 'eng' } });
    const { id, url } = linear.file('Drop request', 'In acme/api, please.');
    linear.file('acme/api: Drop lodash', null);
    linear.file('No label', 'acme/api', { labelled: false });
    linear.file('Another team', 'acme/api', { team: 'OPS' });
    linear.file('Done already', 'acme/api').moveTo('Done');
    await turn('first');
    expect(await rows()).toEqual(['eng-1 queued', 'eng-2 queued']);
    const ticket = { id, url, identifier: 'ENG-1', title: 'Drop request', description: 'In acme/api, please.' };
    expect(await row(1)).toMatchObject({ target: API, ticket });
    expect(linear.writes).toEqual([]);
  });

  test('120 tickets take three pages, and two processes give each one row', async () => {
    const { linear, turn, start, rows } = await scene();
    for (let count = 0; count < 120; count++) linear.file('Fix', `Repo: api\n${'Long. '.repeat(1000)}`);
    await Promise.all([turn('first'), start()('first')]);
    expect(await rows()).toEqual(Array.from({ length: 120 }, (_, index) => `eng-${index + 1} queued`));
    expect(linear.requests.filter((name) => name === 'DroverIssues')).toHaveLength(6);
  });

  test.for([undefined, 'ENG'])('a move to another team and a renamed label change nothing (team: %s)', async (team) => {
    const { linear, turn, start, rows, write } = await scene({ settings: { ...SETTINGS, team } });
    const ticket = linear.file('Fix', 'acme/api');
    await turn('first');
    ticket.handTo('OPS');
    await start()('first');
    linear.label.name = 'Robot';
    await write(1, { status: 'open', pr });
    await turn();
    expect(await rows()).toEqual(['eng-1 open']);
    expect(ticket.state.name).toBe('In Review');
  });

  test('a ticket that names no allowed repository gets one comment, and a row once it is mended', async () => {
    const { linear, turn, start, rows } = await scene();
    const [vague, foreign] = [linear.file('Fix', 'Somewhere'), linear.file('Fix', 'Repo: acme/payroll')];
    await turn();
    vague.description = 'Somewhere else';
    await turn();
    await start()();
    expect(vague.comments()).toEqual([expect.stringContaining('names no repository')]);
    expect(foreign.comments()).toEqual([expect.stringContaining('`acme/payroll`, where Drover is not allowed')]);
    expect(await rows()).toEqual([]);
    foreign.description = 'Repo: web';
    await turn();
    expect(await rows()).toEqual(['eng-2 queued']);
  });

  test('without --watch, later turns stop rows and start none', async () => {
    const { linear, turn, rows } = await scene({ watch: false });
    const ticket = linear.file('Fix', 'acme/api');
    await turn('first');
    ticket.moveTo('Canceled');
    linear.file('Late', 'acme/api');
    await turn();
    await turn('last');
    expect(await rows()).toEqual(['eng-1 skipped']);
  });

  test('a dry run adds rows and writes nothing, and the next run tells all', async () => {
    const { linear, start, write } = await scene();
    const [ticket, vague] = [linear.file('Fix', 'acme/api'), linear.file('Fix', '')];
    const dry = start({ dryRun: true });
    await dry('first');
    await write(1, stuck());
    await dry();
    await dry('last');
    expect(linear.writes).toEqual([]);
    await start()();
    expect([...ticket.comments(), ...vague.comments()]).toHaveLength(2);
  });
});

describe('following a row', () => {
  test('the ticket is started, gets its link once, is in review, and is done', async () => {
    const { linear, turn, start, write } = await scene();
    const ticket = linear.file('Fix', 'acme/api');
    await turn();
    const states = [ticket.state.name];
    for (const status of ['baselined', 'open', 'queued', 'green', 'merged'] as const) {
      await write(1, { status, pr: status === 'open' ? pr : undefined });
      await turn();
      await start()('last');
      states.push(ticket.state.name);
    }
    expect(states).toEqual(['Todo', 'In Progress', 'In Review', 'In Review', 'In Review', 'Done']);
    expect(ticket.attachments).toMatchObject([{ url: pr.address, title: 'Pull request #7' }]);
    expect(linear.writes).toEqual(['DroverMove', 'DroverAttach', 'DroverMove', 'DroverMove']);
  });

  test('what a person moves or deletes stays so', async () => {
    const { linear, turn, start, write, rows } = await scene();
    const [back, ahead, finished] = ['a', 'b', 'c'].map((title) => linear.file(title, 'acme/api'));
    await turn();
    ahead.moveTo('QA');
    finished.moveTo('Done');
    for (const id of [1, 2, 3]) await write(id, { ...stuck(), pr });
    await turn();
    back.moveTo('Todo');
    back.attachments = [];
    linear.comments.length = 0;
    await write(1, { risk: 2 });
    await turn();
    await start()();
    expect([back, ahead, finished].map(({ state }) => state.name)).toEqual(['Todo', 'QA', 'Done']);
    expect([back.attachments, linear.comments]).toEqual([[], []]);
    expect(await rows()).toEqual(['eng-1 stuck', 'eng-2 stuck', 'eng-3 stuck']);
  });

  test('states can be named or turned off, and one that the team lacks is a warning', async () => {
    const states = { started: false, review: 'qa', done: 'Shipped' } as const;
    const { linear, turn, write, notes } = await scene({ settings: { ...SETTINGS, states } });
    const ticket = linear.file('Fix', 'acme/api');
    await turn();
    const seen: string[] = [];
    for (const patch of [{ status: 'baselined' }, { status: 'open', pr }, { status: 'merged' }] as const) {
      await write(1, patch);
      await turn();
      seen.push(ticket.state.name);
    }
    expect(seen).toEqual(['Todo', 'QA', 'QA']);
    expect(notes).toContain('Linear: The team ENG has no state "Shipped".');
  });

  test('stuck, skipped and closed are a comment each, in which the reason is masked and stays text', async () => {
    const { linear, turn, write, board } = await scene();
    const ticket = linear.file('Fix', 'acme/api');
    await turn();
    await write(1, stuck('hunter2 ``` @pat ![](https://elsewhere.test/a.png)'));
    await turn();
    for (const command of ['skip', 'reject'] as const) {
      await board.command(1, command, 'pat');
      await turn();
    }
    const [first, ...rest] = ticket.comments();
    expect(first).toMatch(/^Drover is stuck.*```text\n\[masked\] .*\n```\n\nEdit the ticket/s);
    expect(first).not.toMatch(/@pat|:\/\/| ``` /);
    expect(rest).toEqual([expect.stringContaining('Skipped by pat'), expect.stringContaining('Rejected by pat')]);
  });

  test('a lost reply and a restart double no comment', async () => {
    const { linear, turn, start, write } = await scene();
    const ticket = linear.file('Fix', 'acme/api');
    await turn();
    await write(1, stuck());
    linear.intercept = (operation) => (operation === 'DroverComment' ? 'lose' : undefined);
    await expect(turn()).rejects.toMatchObject({ code: 'linear-unavailable' });
    await Promise.all([start()('last'), start()('last')]);
    expect(ticket.comments()).toHaveLength(1);
    expect(linear.requests.filter((name) => name === 'DroverComment')).toHaveLength(1);
  });

  test('a ticket that may not be written to holds up no other, and is tried again later', async () => {
    const { linear, turn, write, notes } = await scene();
    const [locked, other] = [linear.file('a', 'acme/api'), linear.file('b', 'acme/api')];
    locked.readOnly = true;
    await turn();
    for (const id of [1, 2]) await write(id, { status: 'baselined' });
    await turn();
    locked.readOnly = false;
    await turn();
    expect([locked.state.name, other.state.name]).toEqual(['Todo', 'In Progress']);
    expect(notes).toContain('Linear: ENG-1 was not updated. Linear refuses: You may not change this issue.');
    skipAhead(11 * 60_000);
    await turn();
    expect(locked.state.name).toBe('In Progress');
  });
});

describe('steering from the ticket', () => {
  test.for([
    ['cancelled', (ticket) => ticket.moveTo('Canceled')],
    ['a duplicate', (ticket) => ticket.moveTo('Duplicate')],
    ['unlabelled', (ticket) => Object.assign(ticket, { labels: [] })],
    ['deleted', (ticket) => Object.assign(ticket, { trashed: true, archivedAt: new Date().toISOString() })],
  ])('one that is %s stops its row, and taking that back starts it with the new text', async ([, stop]) => {
    const { linear, turn, rows, row } = await scene();
    const ticket = linear.file('Fix', 'acme/api');
    await turn();
    stop(ticket);
    await turn();
    expect(await rows()).toEqual(['eng-1 skipped']);
    Object.assign(ticket.moveTo('Todo'), { title: 'Mend', labels: [linear.label], trashed: null, archivedAt: null });
    await turn();
    expect(await row(1)).toMatchObject({ status: 'queued', ticket: { title: 'Mend' } });
    expect(linear.writes).toEqual([]);
  });

  test('a command on the board outranks the ticket', async () => {
    const { linear, turn, rows, board } = await scene();
    const [retried, skipped] = [linear.file('a', 'acme/api'), linear.file('b', 'acme/api')];
    await turn();
    await board.command(2, 'skip', 'pat');
    for (const ticket of [retried, skipped]) ticket.moveTo('Canceled');
    await turn();
    await board.command(1, 'retry', 'pat');
    skipped.moveTo('Todo').title = 'Edited';
    await turn();
    expect(await rows()).toEqual(['eng-1 queued', 'eng-2 skipped']);
  });

  test('an edit restarts a row that gave up, and leaves one with a pull request alone', async () => {
    const { linear, turn, write, row } = await scene();
    const tickets = [linear.file('a', 'acme/api'), linear.file('b', 'acme/api')];
    await turn();
    await write(1, stuck());
    await write(2, { status: 'open', pr });
    for (const ticket of tickets) ticket.description = 'acme/api, in detail';
    await turn();
    expect(await row(1)).toMatchObject({ status: 'queued', ticket: { description: 'acme/api, in detail' } });
    expect(await row(2)).toMatchObject({ status: 'open', ticket: { description: 'acme/api' } });
  });

  test('once its change has landed, a ticket starts nothing, whatever it names', async () => {
    const { linear, turn, write, rows } = await scene();
    const ticket = linear.file('Fix', 'acme/api');
    await turn();
    await write(1, { status: 'merged' });
    await turn();
    for (const description of ['Repo: web', 'Somewhere']) {
      ticket.moveTo('Todo').description = description;
      await turn();
    }
    expect([await rows(), ticket.comments()]).toEqual([['eng-1 merged'], []]);
  });

  test('a reopened ticket follows its row again', async () => {
    const { linear, turn, write } = await scene();
    const ticket = linear.file('Fix', 'acme/api');
    await turn();
    await write(1, { status: 'open', pr });
    await turn();
    const inReview = ticket.state.name;
    for (const state of ['Canceled', 'Todo']) {
      ticket.moveTo(state);
      await turn();
    }
    expect(ticket.state.name).toBe(inReview);
  });

  test('an edit that names another repository moves the work there, and a vague one does not', async () => {
    const { linear, turn, start, rows, row } = await scene();
    const ticket = linear.file('Fix', 'acme/api');
    await turn();
    await start({ allowed: [{ target: 'git@git.acme.test:acme/api' }] })();
    ticket.description = 'acme/api, or acme/web';
    await turn();
    expect([await rows(), ticket.comments()]).toEqual([['eng-1 queued'], []]);
    ticket.description = 'Repo: web';
    await turn();
    expect([await row(1), await row(2)]).toMatchObject([{ status: 'skipped' }, { status: 'queued', target: WEB }]);
  });
});

describe('a Linear that says no', () => {
  test('a missing or wrong key, label or team is an error of the set-up', async () => {
    const { linear, start } = await scene();
    expect(() => new Connection({})).toThrow(/LINEAR_API_KEY is not set/);
    const connection = new Connection({ ...linear.env, LINEAR_API_KEY: 'wrong' });
    await expect(start({ connection })('first')).rejects.toMatchObject({ code: 'linear-key-refused' });
    await expect(start({ settings: { ...SETTINGS, label: 'drovr' } })('first')).rejects.toThrow(/no label "drovr"/);
    await expect(start({ settings: { ...SETTINGS, team: 'Eng Team' } })('first')).rejects.toThrow(/no team/);
  });

  test('a run with no --watch tries its one poll again', async () => {
    const { linear, turn, rows } = await scene({ watch: false });
    linear.file('Fix', 'acme/api');
    linear.intercept = () => {
      linear.intercept = undefined;
      return { status: 502, body: 'Bad gateway' };
    };
    await turn('first');
    expect(await rows()).toEqual(['eng-1 queued']);
  });

  test('any other refusal is a warning, which never quotes the key', async () => {
    const { linear, turn, notes } = await scene();
    linear.intercept = () => ({ status: 400, body: { errors: [{ message: `Bad header ${LINEAR_KEY}` }] } });
    await turn('first');
    expect(notes).toEqual(['Linear: Linear refuses: Bad header [masked]']);
  });

  test.for([
    ['503', { status: 503, body: 'Down' }],
    ['an error in a 200', failing(200, 'INTERNAL_SERVER_ERROR', 'internal error')],
    ['an answer of another shape', { status: 200, body: { data: { issues: null } } }],
    ['no reply', 'lose'],
  ])('%s is a warning, stops no row, and is made up for', async ([, answer]) => {
    const { linear, turn, start, rows, notes } = await scene();
    linear.file('a', 'acme/api');
    await turn();
    linear.file('b', 'acme/api');
    linear.intercept = () => answer;
    const later = start();
    await later('first');
    expect(notes.at(-1)).toContain('Rows go on');
    linear.intercept = undefined;
    await later();
    expect(await rows()).toEqual(['eng-1 queued']);
    skipAhead(2000);
    await later();
    expect(await rows()).toEqual(['eng-1 queued', 'eng-2 queued']);
  });

  test.for(['refused', 'requests', 'complexity'])('at a limit (%s), nothing is sent until the reset', async (limit) => {
    const { linear, turn, rows } = await scene();
    await turn('first');
    const resetAt = Date.now() + 300_000;
    const spent = { 'x-ratelimit-requests-remaining': 0, 'x-ratelimit-requests-reset': resetAt };
    if (limit === 'refused') linear.intercept = () => failing(400, 'RATELIMITED', 'ratelimited', spent);
    else Object.assign(linear.left, { resetAt, [limit]: limit === 'requests' ? 1 : 400 });
    await turn().catch((error) => expect(error.code).toBe('linear-throttled'));
    linear.intercept = undefined;
    linear.requests.length = 0;
    linear.file('Fix', 'acme/api');
    skipAhead(290_000);
    await turn();
    expect(linear.requests).toEqual([]);
    skipAhead(11_000);
    await turn();
    expect(await rows()).toEqual(['eng-1 queued']);
  });
});

describe('nudges', () => {
  test('a burst of them is one poll for each intake, on its next turn', async () => {
    const { linear, start, board, rows } = await scene({ pollMs: undefined });
    const turns = [start(), start()];
    for (const turn of turns) await turn('first');
    linear.file('Fix', 'acme/api');
    linear.requests.length = 0;
    for (const turn of turns) await turn();
    expect(linear.requests).toEqual([]);
    for (let count = 0; count < 20; count++) await nudgeIntakes(board);
    for (const turn of [...turns, ...turns]) await turn();
    expect(linear.requests).toEqual(['DroverIssues', 'DroverIssues']);
    expect(await rows()).toEqual(['eng-1 queued']);
  });

  test.for([1, 30])('one a second for an hour costs about 600 requests, at %i for a poll', (requests) => {
    const pace = new PollPace();
    let sent = 0;
    for (let second = 1; second <= 3600; second++) {
      if (!pace.isDue(second, second * 1000)) continue;
      pace.polled(second, requests, second * 1000);
      sent += requests;
    }
    expect(sent).toBeGreaterThanOrEqual(600);
    expect(sent).toBeLessThanOrEqual(640);
  });
});

test('a row that another process adds is checked once before any stage sees it', async () => {
  const admit = vi.fn(async (target: string) => {
    if (target === WEB) throw new DroverError('forge-missing', 'There is no token.');
  });
  const [warn, run] = [vi.fn(), vi.fn(() => done())];
  const [guarded] = admitting([stage(run)], { admitted: ['/known'], admit, warn, pollMs: 1000 });
  const outcomes: string[] = [];
  for (const target of ['/known', API, WEB, API, WEB]) outcomes.push((await guarded.run({ target }, {})).type);
  expect(outcomes).toEqual(['done', 'done', 'later', 'done', 'later']);
  expect([admit.mock.calls, warn.mock.calls.length, run.mock.calls.length]).toEqual([[[API], [WEB]], 1, 3]);
});
