import { posix } from 'node:path';

const RUN = /(?<=(?:^|[\s/])(?:node|tsx))\s[^&|;<>]*/g;
const WORD = /"[^"]*"|'[^']*'|\S+/g;
const TAKES_VALUE =
  /^(-r|-C|--(require|import|conditions|env-file|(experimental-)?loader|test-(reporter(-destination)?|(name|skip)-pattern|concurrency|timeout|shard|coverage-\w+)))$/;
const SCRIPTS = '{js,cjs,mjs}';

/** Replaces each folder that `node --test` is given with globs for the files that Node 20 found in it. */
export function withGlobs(command: string, isFolder: (path: string) => boolean): string {
  return command.replace(RUN, (run) => {
    let [previous, testing, positional] = ['', false, false];
    return run.replace(WORD, (word) => {
      const isValue = TAKES_VALUE.test(previous);
      previous = word;
      // After a script's name, `--test` is that script's own.
      testing ||= word === '--test' && !positional;
      if (word.startsWith('-') || isValue) return word;
      positional = true;
      const path = word.replace(/^(["'])(.*)\1$/, '$2');
      return testing && /^[\w./@-]+$/.test(path) && isFolder(path) ? globsFor(path) : word;
    });
  });
}

function globsFor(path: string): string {
  const folder = posix.normalize(`${path}/`).replace(/^\.\//, '');
  const patterns = posix.basename(folder) === 'test' ? ['*'] : ['{test,test-*,*[._-]test}', 'test/**/*'];
  return patterns.map((pattern) => `"${folder}**/${pattern}.${SCRIPTS}"`).join(' ');
}
