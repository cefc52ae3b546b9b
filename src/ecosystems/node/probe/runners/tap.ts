import { intercept } from '../intercept.ts';
import { ownFile } from '../own-file.ts';
import { entryFile } from '../role.ts';
import type { RunnerContext } from './context.ts';

/** tap has been rewritten several times, but a test file has always printed TAP. That is copied, and parsed later. */
export function watchTap({ checkout, events, recorder }: RunnerContext): void {
  let copying = false;
  const copyOutput = () => {
    const file = entryFile();
    // tap's own command loads tap too, and repeats what the files print.
    if (copying || !file || !ownFile(checkout, file)) return;
    copying = true;
    recorder.answerFor('tap', file);
    recorder.testsBegin();
    intercept(process.stdout, 'write', { before: (_, [chunk]) => recorder.tap(file, String(chunk)) });
  };

  // tap's command sets this for each file. Under its coverage wrapper the file is not yet known.
  if (process.env.TAP === '1') {
    copyOutput();
    events.onCompile((file) => {
      if (ownFile(checkout, file)) copyOutput();
    });
  }
  events.onCompile((file) => {
    if (/\/node_modules\/(tap|libtap|@tapjs\/core)\//.test(file)) copyOutput();
  });
}
