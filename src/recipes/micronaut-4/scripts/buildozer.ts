import type { Repo } from 'drover';
import { shellWord } from 'drover/toolkit';

/** Buildozer's exit status when there was nothing to change. */
const UNCHANGED = 3;

/** Each is a line of a command file, `command|target`, and no shell reads it. */
export async function runBuildozer(repo: Repo, commands: readonly string[]): Promise<void> {
  // One at a time: buildozer groups a file's commands by target, which would lose their order.
  for (const line of commands) {
    if (/[\r\n]/.test(line) || !line.includes('|')) {
      throw new Error(`The buildozer command ${JSON.stringify(line)} is not one line of the form "command|target".`);
    }
    const { exitCode, output } = await repo.run(`printf '%s\\n' ${shellWord(line)} | buildozer -f -`);
    if (exitCode === 127) throw new Error('buildozer is not on the PATH of the sandbox. Install it, then retry.');
    if (exitCode !== 0 && exitCode !== UNCHANGED) throw new Error(`buildozer failed on "${line}": ${output.trim()}`);
  }
}
