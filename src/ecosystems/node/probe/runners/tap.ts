import { intercept } from '../intercept.ts';
import { ownFile } from '../own-file.ts';
import { entryFile } from '../role.ts';
import type { RunnerContext } from './context.ts';

/** tap has been rewritten several times, but a test file has always printed TAP. That is copied, and parsed later. */
export function watchTap({ checkout, events, recorder }: RunnerContext): void {
  let watching = false;
  let testFile: string | undefined;

  // Under tap's coverage wrapper the file is known only later. tap's own command, which repeats the TAP, has none.
  const findTestFile = () => {
    const entry = testFile ? undefined : entryFile();
    if (!entry || !ownFile(checkout, entry)) return;
    testFile = entry;
    recorder.answerFor('tap', entry);
    recorder.testsBegin();
  };
  const watch = () => {
    if (watching) return;
    watching = true;
    findTestFile();
    intercept(process.stdout, 'write', {
      before(_, [chunk]) {
        findTestFile();
        if (testFile) recorder.tap(testFile, String(chunk));
      },
    });
  };

  // tap's command sets this for each file that it runs.
  if (process.env.TAP === '1') watch();
  events.onCompile((file) => {
    if (/\/node_modules\/(tap|libtap|@tapjs\/core)\//.test(file)) watch();
    else if (watching && ownFile(checkout, file)) findTestFile();
  });
}
