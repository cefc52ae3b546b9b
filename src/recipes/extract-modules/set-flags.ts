import type { Repo } from 'drover';
import { drift } from './drift.ts';
import { settingIn, withPercent } from './flags.ts';
import { Monolith } from './monolith.ts';
import type { Settings } from './options.ts';
import { findSwitch } from './switch.ts';

/** `from` is absent where the flag is set whatever it is now. */
export interface FlagChange {
  files: readonly string[];
  from?: number;
  to: number;
  /** When the release began that asks for it. */
  attempt?: number;
}

export async function setFlags(repo: Repo, settings: Settings, changes: readonly FlagChange[]): Promise<void> {
  const monolith = await Monolith.open(repo, settings);
  for (const { files, from, to } of changes) {
    const path = findSwitch(monolith, files[0] ?? '')?.flagFile;
    const text = path ? await repo.read(path) : '';
    // A flag that was turned off meanwhile stays off.
    if (!path || (from !== undefined && settingIn(text)?.percent !== from)) continue;
    await repo.write(path, withPercent(text, to));
    if (from !== undefined) for (const finding of await drift(repo, monolith, files)) repo.report(finding);
  }
}
