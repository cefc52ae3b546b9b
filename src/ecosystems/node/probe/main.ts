// Loaded with `--require` into every Node process and thread of a test command. See docs/test-runners.md.
import { collectCoverage } from './coverage/collect.ts';
import { quietly } from './intercept.ts';
import { openJournal } from './journal.ts';
import { followLaunches } from './launcher.ts';
import { watchProcess } from './process-events.ts';
import { NESTED_VARIABLE, type ProbeSettings, SETTINGS_VARIABLE } from './protocol.ts';
import { createRecorder } from './recorder.ts';
import { entryFile, roleOf } from './role.ts';
import { watchAva } from './runners/ava.ts';
import { watchJest } from './runners/jest.ts';
import { watchMocha } from './runners/mocha.ts';
import { watchNodeTest } from './runners/node-test.ts';
import { watchTap } from './runners/tap.ts';
import { watchTape } from './runners/tape.ts';
import { watchVitest } from './runners/vitest.ts';
import { workerThreads } from './thread.ts';

function start(settings: ProbeSettings): void {
  const { checkout, reportDir } = settings;
  const nested = NESTED_VARIABLE in process.env;
  const role = roleOf(checkout, entryFile(), nested);
  if (role === 'launcher' && !nested) followLaunches(settings);
  if (role === 'launcher' || role === 'tool') return;

  const threadId = workerThreads()?.threadId ?? 0;
  const journal = openJournal(reportDir, threadId);
  const events = watchProcess();
  let saveCoverage = () => {};
  if (settings.coverage) {
    quietly(() => {
      saveCoverage = collectCoverage({ settings, journal, events, threadId, lazy: role === 'host' });
    });
  }
  if (nested) return;

  const context = { checkout, events, saveCoverage, recorder: createRecorder(checkout, journal, events) };
  for (const watch of [watchNodeTest, watchJest, watchVitest, watchMocha, watchAva, watchTape, watchTap]) {
    quietly(() => watch(context));
  }
}

quietly(() => {
  const settings = process.env[SETTINGS_VARIABLE];
  if (settings) start(JSON.parse(settings));
});
