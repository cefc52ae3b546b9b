import { execFileSync } from 'node:child_process';
import { rm, symlink, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { observeTests } from '../src/ecosystems/node/observe/index.ts';
import { readJunit } from '../src/ecosystems/reports/junit.ts';
import { type Outcome, toResults } from '../src/ecosystems/reports/outcome.ts';
import { readTap } from '../src/ecosystems/reports/tap.ts';
import { withCheckout } from './runners/observed-run.ts';

const passing = { type: 'test', key: 0, runner: 'mocha', file: 'a.js', titles: ['works'], status: 'passed' };
const lines = (...records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
const nothing = { runners: [], tests: [], executed: {} };

/** Reads a run in which `act` stood in for the command. */
function readAfter(act: (journals: string, checkout: string) => Promise<unknown>) {
  return withCheckout({ 'a.js': '' }, async (checkout, reportDir) => {
    const site = { checkout, cwd: checkout, reportDir, trackedFiles: ['a.js'] };
    const observation = await observeTests({ ...site, nodeVersion: '16.20.2', coverage: true });
    await act(join(reportDir, 'journals'), checkout);
    return observation.read('');
  });
}

test('links and FIFOs that a run leaves are not read', async () => {
  const report = await readAfter(async (journals, checkout) => {
    const outside = join(checkout, '..');
    await writeFile(join(outside, 'journal'), lines(passing));
    await writeFile(join(outside, 'report.xml'), '<testsuite><testcase name="a"/></testsuite>');
    await utimes(join(outside, 'report.xml'), new Date(), new Date(Date.now() + 5000));
    await symlink(join(outside, 'journal'), join(journals, 'link.ndjson'));
    await symlink(join(outside, 'report.xml'), join(checkout, 'link.xml'));
    await symlink(outside, join(checkout, 'reports'));
    execFileSync('mkfifo', [join(journals, 'fifo.ndjson'), join(checkout, 'fifo.xml')]);
  });
  expect(report).toEqual(nothing);
});

test('nor is a journal folder that was replaced by a link', async () => {
  const report = await readAfter(async (journals, checkout) => {
    await writeFile(join(checkout, 'journal'), lines(passing));
    await rm(journals, { recursive: true });
    await symlink(checkout, journals);
  });
  expect(report).toEqual(nothing);
});

test('damaged records cost only themselves', async () => {
  const coverage = { type: 'coverage', file: 'a.js', size: 4, ran: [0, 1] };
  const damaged = [
    { ...passing, status: 'great' },
    { ...coverage, size: 1e12 },
    { ...coverage, file: '../b.js' },
    null,
  ];
  const journal = `${lines(...damaged, passing, coverage)}{"type":"test","ke`;
  expect(await readAfter((journals) => writeFile(join(journals, '1'), journal))).toEqual({
    runners: ['mocha'],
    tests: [{ id: 'a.js > works', status: 'passed' }],
    executed: { 'a.js': 0.25 },
  });
});

test('more results than can be read is a failure', async () => {
  const journal = Array.from({ length: 110_000 }, (_, key) => lines({ ...passing, key })).join('');
  const { tests } = await readAfter((journals) => writeFile(join(journals, '1'), journal));
  expect(tests.at(-1)).toMatchObject({ id: '(too many results)', status: 'failed' });
});

test('an id names neither the checkout nor the Node', async () => {
  const { tests } = await readAfter((journals, checkout) =>
    writeFile(join(journals, '1'), lines({ ...passing, titles: [`reads ${checkout}/x on v16.20.2`] })),
  );
  expect(tests[0]?.id).toBe('a.js > reads x on v<node>');
});

test('ids are unique whatever the titles', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom('a', 'a #2', 'a #3', 'a  #2', '')), (titles) => {
      const outcomes = titles.map((title) => ({ runner: 'x', file: '', titles: [title], status: 'passed' as const }));
      expect(new Set(toResults(outcomes, String).map(({ id }) => id)).size).toBe(titles.length);
    }),
  );
});

test('TAP that breaks off is a failure, and each stream of an output is read', () => {
  const output = 'TAP version 13\n# one\nok 1 a\n1..1\nnoise\nTAP version 13\n# two\nok 1 b\n';
  expect(toResults(readTap(output, ''), String).map(({ id, status }) => `${id} ${status}`)).toEqual([
    'one passed',
    'two passed',
    '(tap) failed',
  ]);
});

test('JUnit: nested suites, errors, skips and retries, and no declared entities', () => {
  const xml = `<?xml version="1.0"?><!DOCTYPE testsuites [<!ENTITY big "expanded">]>
    <testsuites><testsuite name="outer"><testsuite name="inner">
      <testcase classname="inner" name="&big; &#65;"/>
      <testcase name="throws"><error message="boom"><![CDATA[at a.js:1]]></error></testcase>
      <testcase name="waits"><skipped/></testcase>
      <testcase name="wavers"><flakyFailure message="at first"/></testcase>
    </testsuite></testsuite></testsuites>`;
  expect(toResults(readJunit(xml), String)).toEqual([
    { id: 'outer > inner > &big; A', status: 'passed' },
    { id: 'outer > inner > throws', status: 'failed', message: 'boom\nat a.js:1' },
    { id: 'outer > inner > waits', status: 'skipped' },
    { id: 'outer > inner > wavers', status: 'passed', retried: true },
  ]);
});

const summaryOf = (outcomes: Outcome[]) => toResults(outcomes, String).map(({ id, status }) => `${id} ${status}`);

test.for([
  ['after the plan', 'TAP version 13\nok 1 a\n1..1\nnot ok 2 b\n'],
  ['in a second stream whose plan comes first', '1..1\nok 1 a\n1..1\nnot ok 1 b\n'],
  ['under a parent that says ok', 'TAP version 13\nok 1 a\n# Subtest: b\n    not ok 1 c\n    1..1\nok 2 b\n1..2\n'],
] as const)('TAP: a failure %s counts', ([, output]) => {
  expect(summaryOf(readTap(output, ''))).toEqual(['a passed', 'b failed']);
});

test.for([
  ['a report cut before its failure', '<testsuite name="s"><testcase name="a">', '(unreadable report)'],
  ['an error of the suite itself', '<testsuite name="s"><error message="no db"/></testsuite>', 's'],
  ['a failing status alone', '<testsuite name="s"><testcase name="a" status="failed"/></testsuite>', 's > a'],
] as const)('JUnit: %s is a failure', ([, xml, id]) => {
  expect(summaryOf(readJunit(xml))).toEqual([`${id} failed`]);
});

/** The file system's clock may not have moved since the probe was installed. */
async function writeLater(file: string, text: string): Promise<void> {
  await writeFile(file, text);
  await utimes(file, new Date(), new Date(Date.now() + 5000));
}

test("JUnit: a failure is kept though its name repeats a runner's passing test", async () => {
  const { tests } = await readAfter(async (journals, checkout) => {
    await writeFile(join(journals, '1'), lines(passing));
    const xml = '<testsuite name="browser"><testcase name="login works"><failure/></testcase></testsuite>';
    await writeLater(join(checkout, 'report.xml'), xml);
  });
  expect(tests).toContainEqual({ id: 'browser > login works', status: 'failed' });
});

test('JUnit: a report too large to read is a failure, and other large XML is not', async () => {
  const { tests } = await readAfter(async (_, checkout) => {
    for (const root of ['testsuite', 'coverage'])
      await writeLater(join(checkout, `${root}.xml`), `<${root}>${' '.repeat(8_000_000)}</${root}>`);
  });
  expect(tests).toMatchObject([{ id: '(too many results)', status: 'failed' }]);
});
